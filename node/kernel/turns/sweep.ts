// Finds the agents that need looking at, without a look at each: most of a large peer's are idle.
import type { Kernel } from '../kernel.ts'
import { type AgentId, idOf, isFrozen, type Resident } from '../persistence/resident.ts'

/**
 * All who have work, mail to send, or an alarm by that time. Some come twice, and some have left.
 * Whatever `agenda.ts` can find for an agent must be found here too.
 */
export async function* agentsDueBy(core: Kernel, by: number): AsyncIterable<AgentId> {
  yield* core.backlog.urgent.names()
  yield* core.inboxes.receivers()
  yield* core.outboxes.senders()
  yield* core.timers.agentsDueBy(by)
  yield* core.conversations.table.agentsDueBy(by)
  for await (const resident of core.residents.all()) {
    if (hasBusiness(resident, by) || isUnweighed(core, resident)) yield idOf(resident)
  }
}

function hasBusiness(resident: Resident, by: number): boolean {
  const { goal, detour, ending, ended, jobs, counts, expiresAt = Infinity } = resident
  const isGoing = goal !== undefined || detour !== undefined || isFrozen(resident)
  const isEnding = ended || ending !== undefined || expiresAt <= by
  return isGoing || isEnding || jobs.length > 0 || counts.droppedLogLines > 0
}

/** Its owner has begun to pay since it last ran. */
function isUnweighed({ credits }: Kernel, { weight, owner }: Resident): boolean {
  return weight === 0 && credits.budgetOf(owner) !== undefined
}
