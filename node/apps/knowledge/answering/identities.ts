import type { End, Pair } from '../graph/graph.ts'
import { isLiteral, reasonedWith, type Term } from '../graph/terms.ts'
import { knowledgeLimits } from '../limits.ts'
import type { Statements } from './stated.ts'
import { entryBytes, type Workspace } from './workspace.ts'

/**
 * The stated triples, with one representative for all the terms that `owl:sameAs` joins. The other
 * rules then need not know of it. Triples that differed only in such terms come more than once.
 */
export class Identities implements Statements {
  private readonly known = new Map<Term, Term[]>()

  constructor(
    private readonly stated: Statements,
    /** The properties that state identity. */
    private readonly properties: Term[],
    private readonly workspace: Workspace,
  ) {}

  /** All names of one thing, with its representative first. */
  namesOf(term: Term): Term[] {
    const known = this.known.get(term)
    if (known) return known
    if (isLiteral(term)) return [term]
    if (this.known.size > knowledgeLimits.memoTerms) {
      this.workspace.bytes -= this.known.size * 2 * entryBytes
      this.known.clear()
    }
    const names = this.search(term)
    for (const name of names) this.known.set(name, names)
    this.workspace.bytes += names.length * 2 * entryBytes
    return names
  }

  representativeOf(term: Term): Term {
    return this.namesOf(term)[0] as Term
  }

  /** It may be too high, but is 0 only if there is none. */
  count(subject: End, predicate: Term, object: End): number {
    let count = 0
    for (const lookup of this.lookups(subject, predicate, object))
      count += this.stated.count(...lookup)
    return count
  }

  *pairs(subject: End, predicate: Term, object: End): Generator<Pair> {
    const wanted = object && this.representativeOf(object)
    for (const lookup of this.lookups(subject, predicate, object)) {
      for (const [from, to] of this.stated.pairs(...lookup)) {
        const pair: Pair = [this.representativeOf(from), this.representativeOf(to)]
        if (!wanted || pair[1] === wanted) yield pair
      }
    }
  }

  predicates(subject: End, object: End): Term[] {
    const found = subject
      ? this.namesOf(subject).flatMap(name => this.stated.predicates(name, undefined))
      : this.endsOf(object).flatMap(name => this.stated.predicates(undefined, name))
    return found.map(term => this.representativeOf(term))
  }

  *terms(): Generator<Term> {
    for (const term of this.stated.terms()) if (this.representativeOf(term) === term) yield term
  }

  private *lookups(subject: End, predicate: Term, object: End): Generator<[End, Term, End]> {
    const subjects = this.endsOf(subject)
    const named = this.endsOf(object)
    // Every name of one end with every name of the other would be quadratic.
    const objects = subjects.length > 1 && named.length > 1 ? [undefined] : named
    for (const property of this.namesOf(predicate))
      for (const from of subjects) for (const to of objects) yield [from, property, to]
  }

  private endsOf(end: End): End[] {
    return end ? this.namesOf(end) : [undefined]
  }

  private search(term: Term): Term[] {
    const { stated, properties } = this
    const isJoined = (property: Term): boolean =>
      stated.count(term, property, undefined) + stated.count(undefined, property, term) > 0
    if (!properties.some(isJoined)) return [term]
    const reached = new Set([term])
    for (const name of reached) {
      this.workspace.checkTime()
      for (const property of properties) {
        for (const [other] of stated.pairs(undefined, property, name)) reached.add(other)
        for (const [, other] of stated.pairs(name, property, undefined))
          if (!isLiteral(other)) reached.add(other)
      }
    }
    // The rules look for their own terms by name, so those must represent themselves.
    const rankOf = (name: Term): number => Number(!reasonedWith.has(name))
    return [...reached].sort().sort((one, other) => rankOf(one) - rankOf(other))
  }
}
