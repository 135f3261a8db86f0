import type { QueryWord } from './query.ts'
import { contextWeight, fields, weights } from './ranking.ts'
import type { TermIndex } from './term-index.ts'

/** What one query finds. Each array has a place for every document. */
export interface Evidence {
  /** The documents that hold any of the words. */
  documents: number[]
  /** From 0 to 1: the weighted share of the words. A function's leaves out what its package adds. */
  found: Float64Array
  /** How many parts of the name, and of the description, are among the words. */
  nameParts: Uint8Array
  descriptionParts: Uint8Array
}

const [nameParts, wholeName, descriptionParts] = (
  ['nameParts', 'wholeName', 'descriptionParts'] as const
).map(field => fields.indexOf(field))
const allParts = 255

/** `packageOf` gives the document of a function's package, and for a package its own. */
export function gather(
  query: QueryWord[],
  index: TermIndex,
  size: number,
  packageOf: (document: number) => number | undefined,
): Evidence {
  const evidence: Evidence = {
    documents: [],
    found: new Float64Array(size),
    nameParts: new Uint8Array(size),
    descriptionParts: new Uint8Array(size),
  }
  const totalWeight = query.reduce((sum, { weight }) => sum + weight, 0)
  const counted = new Set<string>()
  const seenFields = new Uint16Array(size)
  const bestTrust = new Float32Array(size)
  const doubt = new Float64Array(size)
  const strengthOf = (document: number): number =>
    seenFields[document] ? (bestTrust[document] as number) * (1 - (doubt[document] as number)) : 0

  function count(document: number, field: number): void {
    const parts = field === descriptionParts ? evidence.descriptionParts : evidence.nameParts
    if (field === wholeName) parts[document] = allParts
    else if (field === nameParts || field === descriptionParts)
      parts[document] = Math.min((parts[document] as number) + 1, allParts)
  }

  for (const { weight, probes } of query) {
    const holders: number[] = []
    // The surest probe comes first, so the first find in a field is the one that counts.
    for (const probe of probes.toSorted((one, other) => other.trust - one.trust)) {
      for (const term of index.termsFor(probe)) {
        const isNear = Boolean(probe.prefix || probe.fuzzy)
        const isCounted = counted.has(term)
        counted.add(term)
        index.each(term, isNear, (document, field) => {
          const fieldWeight = weights[field] as number
          const seen = seenFields[document] as number
          if (fieldWeight === 0 && (!isCounted || field === wholeName)) count(document, field)
          if (fieldWeight === 0 || seen & (1 << field)) return
          if (seen === 0) {
            holders.push(document)
            bestTrust[document] = probe.trust
            doubt[document] = 1
          }
          seenFields[document] = seen | (1 << field)
          // Each further field adds less, so one word everywhere loses to all the words somewhere.
          ;(doubt[document] as number) *=
            1 - (fieldWeight * probe.trust) / (bestTrust[document] as number)
        })
      }
    }
    for (const document of holders) {
      const owner = packageOf(document)
      if (owner === undefined) continue
      const unexplained = owner === document ? 1 : 1 - contextWeight * strengthOf(owner)
      if (evidence.found[document] === 0) evidence.documents.push(document)
      ;(evidence.found[document] as number) +=
        (weight / totalWeight) * strengthOf(document) * unexplained
    }
    for (const document of holders) seenFields[document] = 0
  }
  return evidence
}
