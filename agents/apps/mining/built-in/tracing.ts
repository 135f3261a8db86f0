import type { Draft, Message } from 'are-agents/agent'
import type { MiningNews, TracedMessage } from '../formats/mining.ts'

export function received(message: TracedMessage | Message): MiningNews {
  const { performative, sender, receivers, protocol = '', conversationId = '', content } = message
  return {
    kind: 'message',
    message: { performative, sender, receivers, protocol, conversationId, content },
  }
}

/** For an initiator, whose id its messages carry. */
export function sent(
  talk: { id: string; partners: string[]; agent: { name: string } },
  protocol: string,
  { performative, content }: Draft,
): MiningNews {
  const { id: conversationId, partners: receivers, agent } = talk
  return received({
    performative,
    sender: agent.name,
    receivers,
    protocol,
    conversationId,
    content,
  })
}
