import { warehouseLimits } from './limits.ts'
import { stemOf, wordsOf } from './terms.ts'
import { commonWords, fillerWords, stopWords, synonyms } from './vocabulary.ts'

/** One way in which a package may spell a word of the query. */
export interface Probe {
  term: string
  /** From 0 to 1: how sure it is that a match means the word. */
  trust: number
  prefix?: boolean
  /** The number of edits allowed. */
  fuzzy?: number
}

export interface QueryWord {
  stem: string
  /** How much the word says about what is wanted. */
  weight: number
  probes: Probe[]
}

const trust = {
  exact: 1,
  joined: 1,
  initials: 0.5,
  synonym: 0.55,
  swapped: 0.6,
  prefix: 0.5,
  typo: 0.45,
}

const weights = new Map([
  ...fillerWords.map(word => [stemOf(word), 0.15] as const),
  ...commonWords.map(word => [stemOf(word), 0.5] as const),
])
const synonymStems = synonyms.map(group => group.map(stemOf))

export function parseQuery(text: string): QueryWord[] {
  const all = wordsOf(text.slice(0, warehouseLimits.queryChars))
  return usedAmong(all).map(word => {
    const stem = stemOf(word)
    const probes = [
      { term: stem, trust: trust.exact },
      ...compoundsOf(word, all),
      ...acronymsOf(word, all),
      ...synonymsOf(stem),
      // A word on the lists is spelled as it was meant.
      ...(weights.has(stem) ? [] : nearSpellingsOf(word, stem)),
    ]
    return { stem, weight: weights.get(stem) ?? 1, probes }
  })
}

/** The words that lie past the limits of a query. */
export function unusedWordsOf(text: string): string[] {
  const used = usedAmong(wordsOf(text.slice(0, warehouseLimits.queryChars)))
  return meaningfulAmong(wordsOf(text)).filter(word => !used.includes(word))
}

function usedAmong(words: string[]): string[] {
  return meaningfulAmong(words).slice(0, warehouseLimits.queryWords)
}

function meaningfulAmong(words: string[]): string[] {
  const meaningful = words.filter(word => !stopWords.has(word))
  // Some packages are called `is` or `has`.
  return [...new Set(meaningful.length > 0 ? meaningful : words)]
}

/** `query string` finds `querystring`. */
function compoundsOf(word: string, all: string[]): Probe[] {
  const at = all.indexOf(word)
  const pairs = [all.slice(Math.max(0, at - 1), at + 1), all.slice(at, at + 2)]
  return pairs
    .filter(pair => pair.length === 2 && !pair.some(part => stopWords.has(part)))
    .map(pair => ({ term: stemOf(pair.join('')), trust: trust.joined }))
}

/** `abstract syntax tree` finds `ast`. */
function acronymsOf(word: string, all: string[]): Probe[] {
  const at = all.indexOf(word)
  return [at - 2, at - 1, at]
    .map(start => (start < 0 ? [] : all.slice(start, start + 3)))
    .filter(run => run.length === 3 && !run.some(part => stopWords.has(part)))
    .map(run => ({ term: run.map(part => part[0]).join(''), trust: trust.initials }))
}

function synonymsOf(stem: string): Probe[] {
  const others = synonymStems.filter(group => group.includes(stem)).flat()
  return others.filter(term => term !== stem).map(term => ({ term, trust: trust.synonym }))
}

/** Tried whether or not the word itself is found: that would depend on the other packages. */
function nearSpellingsOf(word: string, stem: string): Probe[] {
  const probes: Probe[] = []
  if (word.length < 4) return probes
  const start = stem.length >= 4 && word.startsWith(stem) ? stem : word
  probes.push({ term: start, trust: trust.prefix, prefix: true })
  // An edit distance counts two swapped letters, the commonest slip, as two edits.
  for (let at = 1; at < word.length; at++) {
    const swapped = word.slice(0, at - 1) + word[at] + word[at - 1] + word.slice(at + 1)
    probes.push({ term: stemOf(swapped), trust: trust.swapped })
  }
  if (word.length >= 5)
    probes.push({ term: word, trust: trust.typo, fuzzy: word.length < 9 ? 1 : 2 })
  return probes
}
