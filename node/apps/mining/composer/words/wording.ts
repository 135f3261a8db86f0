// The words of a request, and how well some other text matches each.
import { contentWordsOf, stemOf } from '../../../packages/warehouse/terms.ts'
import { commonWords, fillerWords, synonyms } from '../../../packages/warehouse/vocabulary.ts'

/** One word of one part. Sets of terms are sums of their bits. */
export interface Term {
  word: string
  stem: string
  /** The stems of its synonyms. */
  alike: string[]
  weight: number
  part: number
  bit: number
}

/** From 0 to 1, for each term that is matched at all. */
export type Strengths = Map<Term, number>

const mostTerms = 30
const synonymShare = 0.7
const fragmentShare = 0.75

const filler = new Set([...fillerWords, 'every', 'show', 'give', 'using', 'form'].map(stemOf))
const common = new Set(commonWords.map(stemOf))
const synonymStems = synonyms.map(group => group.map(stemOf))

export class Wording {
  readonly terms: Term[]
  private readonly stems = new Map<string, string>()

  constructor(parts: { words: string }[]) {
    const found = parts.flatMap(({ words }, part) => {
      const byStem = new Map(contentWordsOf(words).map(word => [stemOf(word), word]))
      return [...byStem].map(([stem, word]) => ({ word, stem, part, weight: weightOf(stem) }))
    })
    const kept = new Set(found.toSorted((a, b) => b.weight - a.weight).slice(0, mostTerms))
    this.terms = found
      .filter(term => kept.has(term))
      .map((term, at) => {
        const alike = synonymStems.filter(group => group.includes(term.stem)).flat()
        return { ...term, alike, bit: 1 << at }
      })
  }

  /** The terms that are words of the text. */
  bitsIn(text: string): number {
    const stems = this.stemsIn(text)
    return bitsOf(this.terms.filter(({ stem }) => stems.has(stem)))
  }

  bitsOfPart(part: number): number {
    return bitsOf(this.terms.filter(term => term.part === part))
  }

  inProse(text: string, strength: number): Strengths {
    const stems = this.stemsIn(text)
    return this.strengths(term => strength * shareIn(stems, term))
  }

  /** Names run words together and cut them short, as `striptags` and `uniq` do. */
  inName(name: string, strength: number): Strengths {
    const stems = this.stemsIn(name)
    const words = nameWordsOf(name)
    return this.strengths(term => {
      const isFragment = words.some(word => overlaps(word, term))
      return strength * Math.max(shareIn(stems, term), isFragment ? fragmentShare : 0)
    })
  }

  /** How many words of a name the request does not have. */
  strangeWordsIn(name: string): number {
    const isKnown = (word: string): boolean =>
      this.terms.some(term => shareIn(this.stemsIn(word), term) > 0 || overlaps(word, term))
    return nameWordsOf(name).filter(word => !isKnown(word)).length
  }

  private strengths(strengthOf: (term: Term) => number): Strengths {
    const strengths: Strengths = new Map()
    for (const term of this.terms) {
      const strength = strengthOf(term)
      if (strength > 0) strengths.set(term, strength)
    }
    return strengths
  }

  private stemsIn(text: string): Set<string> {
    const stems = contentWordsOf(text).map(word => {
      const stem = this.stems.get(word) ?? stemOf(word)
      this.stems.set(word, stem)
      return stem
    })
    return new Set(stems)
  }
}

export function strongest(...sources: Strengths[]): Strengths {
  const strengths: Strengths = new Map()
  for (const source of sources) {
    for (const [term, strength] of source) {
      strengths.set(term, Math.max(strength, strengths.get(term) ?? 0))
    }
  }
  return strengths
}

export function bitsOf(terms: Term[]): number {
  return terms.reduce((bits, { bit }) => bits | bit, 0)
}

function weightOf(stem: string): number {
  if (filler.has(stem)) return 0.2
  return common.has(stem) ? 0.5 : 1
}

function shareIn(stems: Set<string>, { stem, alike }: Term): number {
  if (stems.has(stem)) return 1
  return alike.some(other => stems.has(other)) ? synonymShare : 0
}

function nameWordsOf(name: string): string[] {
  return contentWordsOf(name.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' '))
}

function overlaps(nameWord: string, { word, stem }: Term): boolean {
  if (nameWord.length >= 3 && word.startsWith(nameWord)) return true
  if (stem.length >= 4) return nameWord.includes(stem)
  return stem.length === 3 && nameWord.length >= 7 && nameWord.endsWith(word)
}
