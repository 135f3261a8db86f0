// The peers that could have changed an agent, a message or a checkpoint. `security/trust.ts` judges them.
import { z } from 'zod'
import { publicKeySchema } from '../../../crypto/keys.ts'
import { agentLimits } from '../../limits.ts'

/** Stands for the hosts that an earlier release did not record. */
export const unrecorded = 'unrecorded'
/** Stands for the hosts that found no room in the set. */
export const overflow = 'overflow'

/** Peers' keys, in the order of the first visits. */
export const visitedSchema = z
  .array(z.union([publicKeySchema, z.enum([unrecorded, overflow])]))
  .max(agentLimits.visitedPeers + 1)

export type Visited = z.infer<typeof visitedSchema>

export function visitedBy(agent: {
  visited?: Visited | undefined
  hop: number
  inheritedHops: number
}): Visited {
  return agent.visited ?? (agent.hop + agent.inheritedHops > 0 ? [unrecorded] : [])
}

export function union(one: Visited, other: Visited): Visited {
  const all = [...new Set([...one, ...other])]
  if (all.length <= agentLimits.visitedPeers) return all
  return [...all.filter(key => key !== overflow).slice(0, agentLimits.visitedPeers), overflow]
}
