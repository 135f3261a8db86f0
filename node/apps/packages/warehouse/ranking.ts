// A score reads nothing but the query and one package, so scores from different peers compare.

/** From 0 to 1: how strongly a word in each field suggests that a package or function is about it. */
const fieldWeights = {
  name: 0.7,
  /** Of a function: its class, namespace or module. */
  scope: 0.4,
  description: 0.6,
  keywords: 0.55,
  lead: 0.3,
  topics: 0.35,
  mentions: 0.2,
  summary: 0.5,
  details: 0.2,
  signature: 0.2,
  // These only tell how much of the name and the description a query accounts for.
  nameParts: 0,
  wholeName: 0,
  descriptionParts: 0,
} as const

export type Field = keyof typeof fieldWeights

/** Each field holds its distinct terms, joined by spaces. */
export type Terms = Partial<Record<Field, string>>

export const fields = Object.keys(fieldWeights) as Field[]
export const weights: number[] = Object.values(fieldWeights)

/** These also hold words as they are written, which a prefix or a typo can find. */
export const spelledFields: Field[] = [
  'name',
  'description',
  'keywords',
  'nameParts',
  'descriptionParts',
]

/** How much a word of its package counts for a function: `load` in `js-yaml` is about YAML. */
export const contextWeight = 0.5

/** Of two packages that hold the same words, the one that is about little else fits better. */
export function packageFocus(nameShare: number, descriptionShare: number): number {
  return 0.75 + 0.15 * nameShare + 0.1 * descriptionShare
}

/** Of `sum`, `sumBy` and `sumNthPowerDeviations`, the name that says no more than was asked. */
export function functionFocus(nameShare: number): number {
  return 0.65 + 0.3 * nameShare
}

/** From 0 to 1. A package that is about the words and has a function for them beats either. */
export function combined(ofPackage: number, ofBestFunction: number): number {
  const higher = Math.max(ofPackage, ofBestFunction)
  return higher + (1 - higher) * 0.3 * Math.min(ofPackage, ofBestFunction)
}
