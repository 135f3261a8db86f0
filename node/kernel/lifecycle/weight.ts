import { agentLimits } from '../../limits.ts'
import type { Kernel } from '../kernel.ts'
import { idOf, type Resident } from '../persistence/resident.ts'

/** Brings the owner's account up to date with what the agent stores, and returns the growth. */
export function weigh(core: Kernel, resident: Resident): number {
  const { residents, credits, inboxes, outboxes, timers, backlog } = core
  const id = idOf(resident)
  if (!credits.budgetOf(resident.owner)) return 0
  const mailBytes = inboxes.load(id).bytes + outboxes.total(id).bytes
  const weight =
    agentLimits.recordBytes +
    resident.stateBytes +
    (resident.conversationBytes ?? 0) +
    mailBytes +
    timers.bytes(id) +
    backlog.bytes(id)
  if (weight === resident.weight) return 0
  residents.patch(id, { weight })
  credits.occupy(resident.owner, { bytes: weight - resident.weight })
  return weight - resident.weight
}
