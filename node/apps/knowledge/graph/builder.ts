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
  private textBytes = 0

  add(triple: Triple): void {
    if (this.cells.length >= 3 * knowledgeLimits.triples) throw tooManyTriples()
    for (const term of triple) this.cells.push(this.idOf(term))
  }

  addGraph({ dictionary, spo }: Graph, isWanted: (row: number) => boolean = () => true): void {
    const ids = new Int32Array(dictionary.size).fill(-1)
    for (let row = 0; row < spo.length; row++) {
      if (!isWanted(row)) continue
      for (let column = 0; column < 3; column++) {
        const id = spo.at(row, column)
        if (ids[id] === -1) ids[id] = this.idOf(dictionary.read(id))
        this.cells.push(ids[id] as number)
      }
    }
  }

  finish(): Graph {
    const terms = [...this.ids.keys()].sort()
    const finalIds = new Uint32Array(terms.length)
    for (const [id, term] of terms.entries()) finalIds[this.ids.get(term) as number] = id
    const rows = new Rows(new Uint32Array(this.cells).map(id => finalIds[id] as number))
    const spo = rows.sortedAs([0, 1, 2], terms.length).withoutRepeats()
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

export const tooManyTriples = (): AreError => tooLarge(`${knowledgeLimits.triples} triples`)

function tooLarge(limit: string): AreError {
  return new AreError(
    'invalid',
    `A knowledge base holds at most ${limit}. Load the rest into another, and query them together.`,
  )
}
