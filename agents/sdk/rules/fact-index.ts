import type { Atom, Fact, Outline } from './rule.ts'

/** What one deduction may conclude, and how many goals it may set itself. */
const mostEntries = 50_000

export function keyOf(outline: Outline): string {
  const hasGaps = outline.includes(undefined)
  return JSON.stringify(hasGaps ? outline.map(atom => (atom === undefined ? [] : atom)) : outline)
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
    for (let place = 0; place < outline.length; place++) {
      const byAtom = this.byPlace[place] ?? new Map<Atom | undefined, Entry[]>()
      this.byPlace[place] = byAtom
      const entries = byAtom.get(outline[place])
      if (entries) entries.push(entry)
      else byAtom.set(outline[place], [entry])
    }
  }

  /** All that may fit, and some that do not. An entry with a gap fits whatever stands there. */
  candidates(outline: Outline): Entry[] {
    let fewest: [Entry[], Entry[]] = [this.all, []]
    for (let place = 0; place < outline.length; place++) {
      const atom = outline[place]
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
