import type { Resident } from '../persistence/resident.ts'

/**
 * What users are shown. `running` and `serializing` are not stored: they last while the process does.
 * An agent is `lost` if its peer is no longer a member.
 */
export const lifeStates = [
  'initial',
  'running',
  'idle',
  'suspended',
  'serializing',
  'migrating',
  'failed',
  'lost',
  'ended',
] as const

export type LifeState = (typeof lifeStates)[number]

export function storedLifeOf(resident: Resident): LifeState {
  if (resident.ended) return 'ended'
  if (resident.transfer) return 'migrating'
  if (resident.suspended || resident.heldSince !== undefined) return 'suspended'
  if (resident.stall?.hasFailed) return 'failed'
  return resident.counts.turns === 0 ? 'initial' : 'idle'
}
