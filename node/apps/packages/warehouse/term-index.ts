import SearchableMap from 'minisearch/SearchableMap'
import { Postings } from './postings.ts'
import type { Probe } from './query.ts'
import { fields, spelledFields, type Terms } from './ranking.ts'

const fieldBits = 4
const fieldMask = (1 << fieldBits) - 1
const isSpelled = fields.map(field => spelledFields.includes(field))

/** Which numbered documents hold a term, and in which of their fields. */
export class TermIndex {
  private postings = new Postings()
  /** The terms that a prefix or a typo may stand for. */
  private readonly spellings = new SearchableMap<true>()
  private readonly spelled = new Set<string>()

  add(document: number, terms: Terms): void {
    for (const [at, field] of fields.entries()) {
      const text = terms[field]
      if (!text) continue
      for (const term of text.split(' ')) {
        this.postings.add(term, (document << fieldBits) | at)
        if (!isSpelled[at] || this.spelled.has(term)) continue
        this.spelled.add(term)
        this.spellings.set(term, true)
      }
    }
  }

  /** The terms that a probe finds. */
  termsFor({ term, prefix, fuzzy }: Probe): string[] {
    if (prefix) return [...this.spellings.atPrefix(term).keys()]
    return fuzzy ? [...this.spellings.fuzzyGet(term, fuzzy).keys()] : [term]
  }

  /** `field` is a place in `fields`. A near spelling counts only where words are kept as written. */
  each(term: string, isNear: boolean, visit: (document: number, field: number) => void): void {
    this.postings.each(term, posting => {
      const field = posting & fieldMask
      if (!isNear || isSpelled[field]) visit(posting >>> fieldBits, field)
    })
  }

  /** Documents without a new number are dropped. */
  renumber(numbers: (number | undefined)[]): void {
    this.postings = this.postings.mapped(posting => {
      const document = numbers[posting >>> fieldBits]
      return document === undefined ? undefined : (document << fieldBits) | (posting & fieldMask)
    })
    for (const term of this.spelled) {
      if (this.postings.has(term)) continue
      this.spelled.delete(term)
      this.spellings.delete(term)
    }
  }
}
