import type { Dictionary } from './dictionary.ts'
import type { Rows } from './rows.ts'
import type { Term } from './terms.ts'

export type Pair = [subject: Term, object: Term]
/** One end of a triple, or undefined for any. */
export type End = Term | undefined
/** A base's graphs, oldest first. No two have a triple in common. */
export type Layers = Graph[]

/** A set of triples that never changes. It is a few flat arrays, so it is ready as soon as it is read. */
export class Graph {
  constructor(
    readonly dictionary: Dictionary,
    readonly spo: Rows,
    readonly pos: Rows,
    readonly ops: Rows,
  ) {}

  get size(): number {
    return this.spo.length
  }

  count(subject: End, predicate: Term, object: End): number {
    const [from, to] = this.span(subject, predicate, object)
    return to - from
  }

  *pairs(subject: End, predicate: Term, object: End): Generator<Pair> {
    const { dictionary, spo, pos } = this
    const [from, to] = this.span(subject, predicate, object)
    for (let row = from; row < to; row++) {
      if (subject) yield [subject, object ?? dictionary.termAt(spo.at(row, 2))]
      else yield [dictionary.termAt(pos.at(row, 2)), object ?? dictionary.termAt(pos.at(row, 1))]
    }
  }

  /** Those that the subject has, or else those that lead to the object, or else all. */
  predicates(subject: End, object: End): Term[] {
    const { dictionary } = this
    const end = subject ?? object
    const ids = end
      ? (subject ? this.spo : this.ops).after([dictionary.idOf(end)])
      : this.pos.after([])
    return ids.map(id => dictionary.termAt(id))
  }

  has(term: Term): boolean {
    return this.dictionary.idOf(term) >= 0
  }

  *terms(): Generator<Term> {
    for (let id = 0; id < this.dictionary.size; id++) yield this.dictionary.termAt(id)
  }

  /** In `spo` if the subject is given, and otherwise in `pos`. */
  private span(subject: End, predicate: Term, object: End): [from: number, to: number] {
    const { dictionary } = this
    const ids = [dictionary.idOf(predicate)]
    if (ids[0] === -1) return [0, 0]
    if (subject) ids.unshift(dictionary.idOf(subject))
    if (object) ids.push(dictionary.idOf(object))
    return (subject ? this.spo : this.pos).span(ids)
  }
}
