// Which open conversation a message belongs to. Knowing an id is not enough: the sender must be a partner.

import { conversationPrefix, timeUp } from '../../../agents/formats/conversation.ts'
import { homeOf } from '../../../agents/formats/names.ts'
import { hadOf, isHad } from '../persistence/desks.ts'
import { type AgentId, nameOf } from '../persistence/resident.ts'
import { childIn } from './child-ends.ts'
import type { ConversationTable } from './conversation-table.ts'
import type { Received } from './letter.ts'
import { type Ask, hasLapsed, isTalk, type Talk } from './waits.ts'

export const askPrefix = 'are-ask-'

export function askOf(
  table: ConversationTable,
  agent: AgentId,
  message: Received,
): Ask | undefined {
  const { sender, inReplyTo } = message
  const child = childIn(inReplyTo)
  if (child !== undefined) {
    const mayTell = sender === child || sender === hadOf(homeOf(child))
    return mayTell ? (table.get(agent, inReplyTo as string) as Ask | undefined) : undefined
  }
  const ask = inReplyTo?.startsWith(askPrefix) ? table.get(agent, inReplyTo) : undefined
  return ask && !isTalk(ask) && ask.waiting.includes(answererOf(message)) ? ask : undefined
}

export function talkOf(
  table: ConversationTable,
  agent: AgentId,
  message: Received,
): Talk | undefined {
  const { sender, conversationId, inReplyTo, replyWith } = message
  const own = (id: string | undefined): Talk | undefined =>
    id?.startsWith(conversationPrefix) ? table.talk(agent, id) : undefined
  const answered = own(inReplyTo)
  if (isTimeUp(message)) {
    return answered && hasLapsed(answered) ? answered : undefined
  }
  const partner = answererOf(message)
  const hears = (talk: Talk | undefined): talk is Talk =>
    talk?.conversation.partners.some(
      ({ name, replyTo }) => name === partner || (isHad(sender) && replyTo === partner),
    ) ?? false
  if (conversationId === undefined) return hears(answered) ? answered : undefined
  if (hears(answered) && answered.conversation.conversationId === conversationId) return answered
  // An agent may converse with itself, and its initiator must not hear its own words.
  const isEcho = sender === nameOf(agent) && replyWith === conversationId
  const initiator = isEcho ? undefined : own(conversationId)
  return hears(initiator) ? initiator : table.respondingTo(agent, partner, conversationId)
}

export function isTimeUp({ sender, performative }: Received): boolean {
  return isHad(sender) && performative === timeUp
}

/** Any peer's HAD may report a failure in a receiver's place, but none may answer for it. */
export function answererOf({ sender, about, performative }: Received): string {
  return isHad(sender) && performative === 'failure' ? (about ?? sender) : sender
}
