import type { Backlog } from '../lifecycle/backlog.ts'
import type { Conversations } from '../mail/conversations.ts'
import type { Received } from '../mail/letter.ts'
import { isHad } from '../persistence/desks.ts'
import type { AgentId } from '../persistence/resident.ts'

/** Queues the answer to a journey's `ask` ahead of the mail that it has yet to receive. */
export class JourneyAnswers {
  constructor(private readonly parts: { conversations: Conversations; backlog: Backlog }) {}

  take(id: AgentId, message: Received): void {
    const { conversations, backlog } = this.parts
    const method = conversations.askedBy(id, message)
    const isLate = isHad(message.sender) && conversations.isOverdue(id, message)
    backlog.urgent.push(id, { kind: 'message', message, method, isLate })
    conversations.answered(id, message)
  }
}
