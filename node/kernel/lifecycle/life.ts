import type { Resident } from '../persistence/resident.ts'

export const lifeStates = [
  'initial',
  'running',
  'idle',
  'suspended',
  'serializing',
  'migrating',
  'ended',
] as const

export type LifeState = (typeof lifeStates)[number]

/**
 * What may follow each state. `running` and `serializing` last only while the process does: after a
 * crash the agent is back in the stored state that they began from.
 */
const transitions: Record<LifeState, LifeState[]> = {
  initial: ['running', 'suspended', 'serializing', 'ended'],
  running: ['idle', 'suspended', 'ended'],
  idle: ['running', 'suspended', 'serializing'],
  // A suspended agent runs only to hear `onEnd`.
  suspended: ['initial', 'idle', 'running', 'serializing'],
  serializing: ['migrating', 'initial', 'idle', 'suspended'],
  migrating: ['initial', 'idle', 'suspended'],
  ended: [],
}

const passingStates: LifeState[] = ['running', 'serializing']

export function storedLifeOf(resident: Resident): LifeState {
  if (resident.ended) return 'ended'
  if (resident.transfer) return 'migrating'
  if (resident.suspended || resident.heldSince !== undefined) return 'suspended'
  return resident.counts.turns === 0 ? 'initial' : 'idle'
}

/** Throws unless `to` follows `from`, directly or by way of a state that is never stored. */
export function checkTransition(name: string, from: LifeState, to: LifeState): void {
  const between = transitions[from].filter(state => passingStates.includes(state))
  if (from === to || [from, ...between].some(state => transitions[state].includes(to))) return
  throw new Error(`${name} cannot go from ${from} to ${to}`)
}
