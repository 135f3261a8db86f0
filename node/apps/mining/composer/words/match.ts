// How much of what is still to be done a function's words promise.
import type { Strengths } from './wording.ts'

export interface Match {
  gain: number
  /** The terms that a call of it accounts for. */
  covers: number
  /** The part that it fits best. */
  part: number | undefined
}

/** A word that an earlier step accounts for may still apply, as `yaml` does to load and dump. */
const coveredShare = 0.25
const otherPartShare = 0.4
const covering = 0.35
const coveringElsewhere = 0.7
/** Beyond this, more words add less: a long description matches many by chance. */
const ampleGain = 1.5

export function matchOf(strengths: Strengths, covered: number): Match {
  const gains: number[] = []
  let total = 0
  let part: number | undefined
  for (const [term, strength] of strengths) {
    const gain = term.weight * strength * (covered & term.bit ? coveredShare : 1)
    const ofPart = (gains[term.part] ?? 0) + gain
    gains[term.part] = ofPart
    total += gain
    if (part === undefined || ofPart > (gains[part] ?? 0)) part = term.part
  }
  let covers = 0
  for (const [term, strength] of strengths) {
    if (strength >= (term.part === part ? covering : coveringElsewhere)) covers |= term.bit
  }
  const best = part === undefined ? 0 : (gains[part] ?? 0)
  const gain = best + (total - best) * otherPartShare
  return { gain: Math.min(gain, ampleGain + (gain - ampleGain) / 2), covers, part }
}
