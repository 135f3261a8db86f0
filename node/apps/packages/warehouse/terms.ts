import { stemmer } from 'stemmer'
import { stopWords } from './vocabulary.ts'

/** Longer runs of letters are hashes and encoded data. */
const longestWord = 40
const partBoundary = /(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L}{2})(?=\d)/u

/** Stemming is most of the work of indexing, and most words come again and again. */
const stems = new Map<string, string>()
const rememberedStems = 50_000

/** Lower-case words without accents. `camelCase` is one word. */
export function wordsOf(text: string): string[] {
  return tokensOf(text).map(token => token.toLowerCase())
}

/** The words that carry meaning, with the parts of `camelCase` and `crc32` after the whole. */
export function contentWordsOf(text: string): string[] {
  return tokensOf(text)
    .flatMap(token => {
      const parts = token.split(partBoundary)
      return parts.length > 1 ? [token, ...parts] : [token]
    })
    .map(word => word.toLowerCase())
    .filter(word => !stopWords.has(word))
}

/** `isValidURL` has the parts `valid` and `url`. */
export function partsOfName(name: string): string[] {
  const parts = tokensOf(name).flatMap(token => token.split(partBoundary))
  return parts.map(part => part.toLowerCase()).filter(part => !stopWords.has(part))
}

/** `word-wrap` is also found as `wordwrap`. */
export function labelTerms(labels: string[]): string {
  return spellings(
    labels.flatMap(label => [...wordsOf(label), ...contentWordsOf(label), wordsOf(label).join('')]),
  )
}

/** A misspelt word has no proper stem, so typos are matched against the words as written. */
export function spellings(words: string[]): string {
  return [...new Set([...words, ...words.map(stemOf)])].join(' ')
}

/** Porter's stem, extended so that `parser` meets `parse`, and `colour` meets `color`. */
export function stemOf(word: string): string {
  const known = stems.get(word)
  if (known !== undefined) return known
  if (stems.size >= rememberedStems) stems.clear()
  const stem = freshStemOf(word)
  stems.set(word, stem)
  return stem
}

function freshStemOf(word: string): string {
  const american = word
    .replace(/(?<=.{3})our(?=s?$|ed$|ing$|i[sz]|ful$)/, 'or')
    .replace(/(?<=.{3})is(?=(e[drs]?|ing|ation)$)/, 'iz')
  const stem = stemmer(american)
  return /.{3}er$/.test(stem) ? stemmer(`${stem.slice(0, -2)}ing`) : stem
}

function tokensOf(text: string): string[] {
  const plain = text.normalize('NFKD').replace(/[\u0300-\u036f]/g, '')
  // Chinese and Japanese have no spaces, so each character counts as a word.
  const spaced = plain.replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu, ' $& ')
  const tokens = spaced.match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu) ?? []
  return tokens.filter(token => token.length <= longestWord)
}
