// The peers that could have changed an agent, a message or a checkpoint. `security/trust.ts` judges them.
import { z } from 'zod'
import { publicKeySchema } from '../../../crypto/keys.ts'
import { agentLimits } from '../../limits.ts'

/** Stands for the hosts that an earlier release did not record. */
export const unrecorded = 'unrecorded'
/** Stands for the hosts that found no room in the set. */
export const overflow = 'overflow'

/**
 * Stands for the author of an agent that was launched without grants. It counts as a host with none,
 * so the agent's mail is as little trusted as the agent. It comes from the signed launch, which
 * neither a host nor `are trust` can change.
 */
export const ungranted = 'ungranted'

/** Peers' keys, in the order of the first visits. */
export const visitedSchema = z
  .array(z.union([publicKeySchema, z.enum([unrecorded, overflow, ungranted])]))
  .max(agentLimits.visitedPeers + 1)

export type Visited = z.infer<typeof visitedSchema>

export function visitedBy(agent: {
  visited?: Visited | undefined
  hop: number
  inheritedHops: number
  isUngranted?: boolean | undefined
}): Visited {
  const hosts = agent.visited ?? (agent.hop + agent.inheritedHops > 0 ? [unrecorded] : [])
  return agent.isUngranted ? union([ungranted], hosts) : hosts
}

export function union(one: Visited, other: Visited): Visited {
  const all = [...new Set([...one, ...other])]
  if (all.length <= agentLimits.visitedPeers) return all
  return [...all.filter(key => key !== overflow).slice(0, agentLimits.visitedPeers), overflow]
}
