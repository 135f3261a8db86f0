// What the examples ask for, and what a value's looks say of the way there.
import { isDeepStrictEqual } from 'node:util'
import type { Example } from '../../../../../agents/apps/packages/formats/example.ts'
import { decode, encodeAsTree } from '../../../../../agents/formats/state-codec.ts'
import { sortOf, type Value } from './values.ts'

const comparedChars = 300
/** What comes of a function that was given the wrong sort of thing. */
const debris = ['[object ', 'NaN', 'undefined', 'Invalid Date', '"value":null', 'Infinity']

export class Goal {
  readonly results: unknown[]
  /** From 0 to 1: how unlikely it is that a value resembles the results by chance. */
  readonly distinctness: number
  private readonly texts: string[]
  private readonly pairs: Set<string>[]
  private readonly debris: string[]

  constructor(examples: Example[]) {
    // As values come from the sandbox: with no objects that lack a prototype.
    this.results = decode(encodeAsTree(structuredClone(examples.map(it => it.result)))) as unknown[]
    this.texts = this.results.map(textOf)
    this.pairs = this.texts.map(pairsIn)
    this.distinctness = Math.min(1, this.texts.join('').length / 16)
    const given = encodeAsTree(examples)
    this.debris = debris.filter(sign => !given.includes(sign))
  }

  isMetBy({ results }: Value): boolean {
    return isDeepStrictEqual(results, this.results)
  }

  /** From 0 to 1. */
  likenessOf({ results }: Value): number {
    const shares = results.map((result, at) => {
      const text = textOf(result)
      if (text.includes(this.texts[at] as string)) return 0.9
      const own = pairsIn(text)
      const wanted = this.pairs[at] as Set<string>
      let shared = 0
      for (const pair of own) if (wanted.has(pair)) shared++
      const isOfItsSort = sortOf(result) === sortOf(this.results[at])
      return ((2 * shared) / (own.size + wanted.size)) * (isOfItsSort ? 1 : 0.85)
    })
    return shares.reduce((sum, share) => sum + share, 0) / this.results.length
  }

  /** Nothing can be made of it. */
  isDebris({ encoded, results, sorts }: Value): boolean {
    if (sorts.includes('object') || encoded === '') return false
    if (sorts[0] === 'flag' || results.every(isEmpty)) return true
    return this.debris.some(sign => encoded.includes(sign))
  }

  /** It is the same for two examples whose results differ, so no later step can tell them apart. */
  isBlurredBy({ results, sorts }: Value): boolean {
    if (sorts.includes('object')) return false
    return results.some((result, at) =>
      results
        .slice(0, at)
        .some(
          (other, earlier) =>
            this.texts[at] !== this.texts[earlier] && isDeepStrictEqual(result, other),
        ),
    )
  }
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : encodeAsTree(value)
}

function pairsIn(text: string): Set<string> {
  const padded = ` ${text.slice(0, comparedChars).toLowerCase()} `
  const pairs = new Set<string>()
  for (let at = 1; at < padded.length; at++) pairs.add(padded.slice(at - 1, at + 1))
  return pairs
}

function isEmpty(value: unknown): boolean {
  if (value === null || value === '') return true
  const sort = sortOf(value)
  return (sort === 'list' || sort === 'record') && Object.keys(value as object).length === 0
}
