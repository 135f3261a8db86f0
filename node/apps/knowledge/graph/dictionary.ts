import type { Term } from './terms.ts'

const recentTerms = 4096

/** A graph's terms as UTF-8, end to end and in order. A term's id is its place in that order. */
export class Dictionary {
  /** A join mostly looks up what it has just read, or one of a few constants. */
  private recent = new Map<Term, number>()

  constructor(
    readonly text: Buffer,
    /** Where each term begins, and where the last one ends. */
    readonly offsets: Uint32Array,
  ) {}

  static of(sortedTerms: Term[], textBytes: number): Dictionary {
    const text = Buffer.alloc(textBytes)
    const offsets = new Uint32Array(sortedTerms.length + 1)
    let end = 0
    for (const [id, term] of sortedTerms.entries()) {
      end += text.write(term, end)
      offsets[id + 1] = end
    }
    return new Dictionary(text, offsets)
  }

  get size(): number {
    return this.offsets.length - 1
  }

  termAt(id: number): Term {
    const term = this.read(id)
    this.remember(term, id)
    return term
  }

  /** Gives -1, which no row holds, for a term that the graph lacks. */
  idOf(term: Term): number {
    const known = this.recent.get(term)
    if (known !== undefined) return known
    const place = firstWhere(0, this.size, id => this.read(id) >= term)
    const id = place < this.size && this.read(place) === term ? place : -1
    this.remember(term, id)
    return id
  }

  startingWith(start: string): Term[] {
    const from = firstWhere(0, this.size, id => this.read(id) >= start)
    const to = firstWhere(from, this.size, id => !this.read(id).startsWith(start))
    return Array.from({ length: to - from }, (_, at) => this.read(from + at))
  }

  /** As `termAt`, for a term that will not be looked up again. */
  read(id: number): Term {
    return this.text.toString('utf8', this.offsets[id], this.offsets[id + 1])
  }

  private remember(term: Term, id: number): void {
    if (this.recent.size >= recentTerms) this.recent = new Map()
    if (term.length < 1000) this.recent.set(term, id)
  }
}

/** Binary search, for a test that is false up to some place and true from there. */
export function firstWhere(from: number, to: number, holds: (at: number) => boolean): number {
  let low = from
  let high = to
  while (low < high) {
    const middle = (low + high) >>> 1
    if (holds(middle)) high = middle
    else low = middle + 1
  }
  return low
}
