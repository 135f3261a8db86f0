import type { Conversations } from '../mail/conversations.ts'
import type { Reporter } from '../mail/reporter.ts'
import type { AgentId } from '../persistence/resident.ts'
import type { Residents } from '../persistence/residents.ts'

export interface ResumptionParts {
  residents: Residents
  conversations: Conversations
  reporter: Reporter
}

/**
 * For an agent that goes on from a copy. Its home has forgotten its failure, and the news of a
 * child's end may have gone to the copy that was lost.
 */
export function remindHome(
  { residents, conversations, reporter }: ResumptionParts,
  id: AgentId,
): void {
  const { stall } = residents.require(id)
  if (stall) reporter.report(id, { kind: 'failure', error: stall.why })
  const children = conversations.awaitedChildren(id).map(name => ({ name }))
  if (children.length > 0) reporter.report(id, { kind: 'awaits', children })
}
