import type { QueryWord } from './query.ts'

/** From 0 to 1: how strongly a word in each field suggests that the package is about it. */
export const fieldWeights = {
  name: 0.7,
  scope: 0.4,
  description: 0.6,
  keywords: 0.55,
  lead: 0.3,
  topics: 0.35,
  mentions: 0.2,
} as const

export type Field = keyof typeof fieldWeights

/** Where a word of the query was found in one package, and the trust in each find. */
export type Finds = Partial<Record<Field, number>>

export interface Evidence {
  /** For each word of the query, in order. */
  finds: (Finds | undefined)[]
  /** From 0 to 1: how much of the package's name the query accounts for. */
  nameShare: number
  descriptionShare: number
}

const fields = Object.keys(fieldWeights) as Field[]

/** From 0 to 1. Reads nothing but the query and one package, and adds up in a fixed order. */
export function relevance(query: QueryWord[], evidence: Evidence): number {
  let total = 0
  let found = 0
  for (const [at, { weight }] of query.entries()) {
    total += weight
    found += weight * strengthOf(evidence.finds[at] ?? {})
  }
  // Of two packages that hold the same words, the one that is about little else fits better.
  const focus = 0.75 + 0.15 * evidence.nameShare + 0.1 * evidence.descriptionShare
  return (found / total) * focus
}

/** Each further field adds less, so that one word everywhere loses to all the words somewhere. */
function strengthOf(finds: Finds): number {
  let doubt = 1
  let trust = 0
  for (const field of fields) trust = Math.max(trust, finds[field] ?? 0)
  if (trust === 0) return 0
  for (const field of fields) doubt *= 1 - (fieldWeights[field] * (finds[field] ?? 0)) / trust
  return trust * (1 - doubt)
}
