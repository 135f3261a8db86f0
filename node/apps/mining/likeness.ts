import { contentWordsOf, stemOf, wordsOf } from '../packages/warehouse/terms.ts'

/** Equal for texts that differ only in letter case and spacing. `pad with "-"` is not `pad with "+"`. */
export function normalForm(text: string): string {
  const pieces = text.trim().split(/("[^"]*"|'[^']*'|`[^`]*`)/)
  const isQuoted = (at: number): boolean => at % 2 === 1
  return pieces
    .map((piece, at) => (isQuoted(at) ? piece : piece.toLowerCase().replace(/\s+/g, ' ')))
    .join('')
    .replace(/(?<=\p{L})\.$/u, '')
}

export function stemsOf(text: string): string[] {
  return wordsOf(text).map(stemOf)
}

/** Returns the share of meaningful words that another text has in common with this one. */
export function likenessTo(text: string): (other: string) => number {
  const own = new Set(contentWordsOf(text).map(stemOf))
  return other => {
    const theirs = new Set(contentWordsOf(other).map(stemOf))
    const shared = [...theirs].filter(stem => own.has(stem)).length
    return shared / Math.max(1, own.size + theirs.size - shared)
  }
}

/** Where the run of stems begins among the others, or -1. */
export function placeOf(run: string[], stems: string[]): number {
  if (run.length === 0) return -1
  return stems.findIndex((_, start) => run.every((stem, at) => stems[start + at] === stem))
}
