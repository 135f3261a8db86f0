import { AreError } from '../../../errors.ts'
import { MiB } from '../../../limits.ts'
import { knowledgeLimits } from '../limits.ts'
import { Dictionary } from './dictionary.ts'
import { Graph } from './graph.ts'
import { Rows } from './rows.ts'
import type { Term, Triple } from './terms.ts'

/** Gathers triples in any order, with repeats, and makes a graph of them. */
export class GraphBuilder {
  private readonly ids = new Map<Term, number>()
  private readonly cells: number[] = []
  private readonly mostCells: number
  private textBytes = 0

  constructor(earlier?: Graph) {
    if (earlier) {
      // Its terms are distinct and in order, so they get the ids that they had.
      for (const term of earlier.terms()) this.idOf(term)
      for (const id of earlier.spo.cells) this.cells.push(id)
    }
    this.mostCells = this.cells.length + 3 * knowledgeLimits.triples
  }

  add(triple: Triple): void {
    if (this.cells.length >= this.mostCells) throw tooLarge(`${knowledgeLimits.triples} triples`)
    for (const term of triple) this.cells.push(this.idOf(term))
  }

  finish(): Graph {
    const terms = [...this.ids.keys()].sort()
    const finalIds = new Uint32Array(terms.length)
    for (const [id, term] of terms.entries()) finalIds[this.ids.get(term) as number] = id
    const rows = new Rows(new Uint32Array(this.cells).map(id => finalIds[id] as number))
    const spo = rows.sortedAs([0, 1, 2], terms.length).withoutRepeats()
    if (spo.length > knowledgeLimits.triples) throw tooLarge(`${knowledgeLimits.triples} triples`)
    return new Graph(
      Dictionary.of(terms, this.textBytes),
      spo,
      spo.sortedAs([1, 2, 0], terms.length),
      spo.sortedAs([2, 1, 0], terms.length),
    )
  }

  private idOf(term: Term): number {
    const known = this.ids.get(term)
    if (known !== undefined) return known
    this.textBytes += Buffer.byteLength(term)
    if (this.textBytes > knowledgeLimits.textBytes)
      throw tooLarge(`${knowledgeLimits.textBytes / MiB} MiB of distinct terms`)
    this.ids.set(term, this.ids.size)
    return this.ids.size - 1
  }
}

function tooLarge(limit: string): AreError {
  return new AreError(
    'invalid',
    `A knowledge base holds at most ${limit}. Load the rest into another, and query them together.`,
  )
}
