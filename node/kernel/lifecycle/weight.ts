import { agentLimits } from '../../limits.ts'
import type { Inboxes } from '../mail/inboxes.ts'
import type { Outboxes } from '../mail/outboxes.ts'
import type { PendingSteps } from '../persistence/pending-steps.ts'
import { idOf, type Resident } from '../persistence/resident.ts'
import type { Residents } from '../persistence/residents.ts'
import type { Credits } from '../security/credits.ts'
import type { Backlog } from './backlog.ts'
import type { Timers } from './timers.ts'

export interface WeightParts {
  credits: Credits
  residents: Residents
  inboxes: Inboxes
  outboxes: Outboxes
  timers: Timers
  backlog: Backlog
  pendingSteps: PendingSteps
}

export function storedBytes(parts: WeightParts, resident: Resident): number {
  const { inboxes, outboxes, timers, backlog } = parts
  const id = idOf(resident)
  const mailBytes = inboxes.load(id).bytes + outboxes.total(id).bytes
  return (
    resident.stateBytes +
    (resident.conversationBytes ?? 0) +
    (resident.journal ? resident.journal.bytes + parts.pendingSteps.bytes(id) : 0) +
    mailBytes +
    timers.bytes(id) +
    backlog.bytes(id)
  )
}

/** Brings the owner's account up to date with what the agent stores, and returns the growth. */
export function weigh(parts: WeightParts, resident: Resident): number {
  const { residents, credits } = parts
  const id = idOf(resident)
  if (!credits.budgetOf(resident.owner)) return 0
  const weight = agentLimits.recordBytes + storedBytes(parts, resident)
  if (weight === resident.weight) return 0
  residents.patch(id, { weight })
  credits.occupy(resident.owner, { bytes: weight - resident.weight })
  return weight - resident.weight
}
