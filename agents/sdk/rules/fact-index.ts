import type { Atom, Fact, Outline } from './rule.ts'

/** What one deduction may conclude, and how many goals it may set itself. */
const mostEntries = 50_000

export function keyOf(outline: Outline): string {
  return JSON.stringify(outline.map(atom => (atom === undefined ? [] : atom)))
}

export function checkCount(count: number, what: string): void {
  if (count <= mostEntries) return
  throw new RangeError(`The rules lead to over ${mostEntries} ${what}. Narrow them, or the goal.`)
}

/** Entries by the atoms of their fact, so that a search need not look at them all. */
export class FactIndex<Entry> {
  private readonly all: Entry[] = []
  private readonly byPlace: Map<Atom | undefined, Entry[]>[] = []

  add(outline: Outline, entry: Entry): void {
    this.all.push(entry)
    for (const [place, atom] of outline.entries()) {
      this.byPlace[place] ??= new Map()
      const entries = this.byPlace[place].get(atom)
      if (entries) entries.push(entry)
      else this.byPlace[place].set(atom, [entry])
    }
  }

  /** All that may fit, and some that do not. An entry with a gap fits whatever stands there. */
  candidates(outline: Outline): Entry[] {
    let fewest: [Entry[], Entry[]] = [this.all, []]
    for (const [place, atom] of outline.entries()) {
      if (atom === undefined) continue
      const alike = this.byPlace[place]?.get(atom) ?? []
      const open = this.byPlace[place]?.get(undefined) ?? []
      if (alike.length + open.length < fewest[0].length + fewest[1].length) fewest = [alike, open]
    }
    return fewest[1].length > 0 ? fewest.flat() : fewest[0]
  }
}

export function withoutRepeats(facts: readonly Fact[]): Map<string, Fact> {
  return new Map(facts.map(fact => [keyOf(fact), fact]))
}
