import type { Conversations } from '../mail/conversations.ts'
import type { Reporter } from '../mail/reporter.ts'
import type { AgentId } from '../persistence/resident.ts'

/** For an agent that goes on from a copy: the news of a child's end may have gone to the lost one. */
export function askAfterChildren(
  { conversations, reporter }: { conversations: Conversations; reporter: Reporter },
  id: AgentId,
): void {
  const children = conversations.awaitedChildren(id).map(name => ({ name }))
  if (children.length > 0) reporter.report(id, { kind: 'awaits', children })
}
