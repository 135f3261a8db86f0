import type { Hash } from '../../../../crypto/hash.ts'
import type { Act } from './acts.ts'

/**
 * The one order in which every peer reads the same acts. An act comes after all that its signer
 * had seen. What the starter had not seen when signing an act comes after that act, so someone who
 * has lost a role cannot slip an answer in before the loss.
 *
 * In `log` the start is first, and each act comes after those that it names.
 */
export function inAgreedOrder(log: readonly Act[]): Act[] {
  const depths = new Map<Hash, number>()
  const depthOf = (id: Hash): number => depths.get(id) ?? 0
  for (const { id, after } of log)
    depths.set(id, 1 + after.reduce((most, parent) => Math.max(most, depthOf(parent)), 0))
  const sorted = log.toSorted((a, b) => depthOf(a.id) - depthOf(b.id) || (a.id < b.id ? -1 : 1))

  // For each act, the place of the starter's first act that is it or knew of it.
  const witnesses = new Map<Hash, number>()
  const witnessOf = (id: Hash): number => witnesses.get(id) ?? log.length
  for (const [place, { id, by, after }] of [...sorted.entries()].reverse()) {
    if (by === log[0]?.by) witnesses.set(id, place)
    for (const parent of after) witnesses.set(parent, Math.min(witnessOf(parent), witnessOf(id)))
  }
  return sorted.sort((a, b) => witnessOf(a.id) - witnessOf(b.id))
}
