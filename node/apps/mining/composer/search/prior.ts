// How likely a package's function is to be wanted, before any word is matched. All are logarithms.
import type { Offer } from '../../../packages/trial/messages.ts'

/** What packages tend to call the functions that they are there for. */
const entryPoint = /^(?:parse|load|decode|stringify|dump|encode|format|render)$/

const crowdWeight = 0.8
const depthCost = 0.4
const entryPointBonus = 1.2
const mainBonus = 0.5
const instanceCost = 1.5
const privateCost = 2

/** By depth: how many functions lie that near the top of the package, or nearer. */
export function crowdsIn(offers: Offer[]): number[] {
  const depths = offers.map(depthOf)
  const length = Math.max(0, ...depths) + 1
  return Array.from({ length }, (_, depth) => depths.filter(other => other <= depth).length)
}

export function priorOf(offer: Offer, method: string | undefined, crowds: number[]): number {
  const depth = depthOf(offer)
  const crowding = crowdWeight * Math.log(crowds[depth] ?? 1)
  const name = method ?? offer.keys.at(-1) ?? ''
  const isMain = [offer.export, ...offer.aliases].includes('default')
  let prior = isMain ? mainBonus - crowding / 2 : -crowding - depthCost * depth
  if (entryPoint.test(name)) prior += entryPointBonus
  if (name.startsWith('_')) prior -= privateCost
  return method === undefined ? prior : prior - instanceCost
}

function depthOf(offer: Offer): number {
  return offer.export.split(/[./]/).length - 1
}
