// The answers that a conversation gives by itself: `sorry` and `not-understood`.
import { complaintOntology } from '../../formats/conversation.ts'
import type { Message } from '../../formats/message.ts'
import { localNameOf } from '../../formats/names.ts'
import { encode } from '../../formats/state-codec.ts'
import { breakdowns } from './shape.ts'
import type { Sent } from './talk.ts'

export function isBreakdown({ performative }: Message): boolean {
  return breakdowns.some(word => word === performative)
}

export function isFromHost({ sender }: Message): boolean {
  return localNameOf(sender) === 'HAD'
}

/** Nothing, if the message is itself a complaint or an answer to one. */
export function complaintAbout(
  message: Message,
  performative: 'sorry' | 'not-understood',
  reason: string,
): Sent[] {
  const { sender, replyTo = sender, replyWith, conversationId, protocol, ontology } = message
  if (isBreakdown(message) || isFromHost(message) || ontology === complaintOntology) return []
  return [
    {
      receiver: replyTo,
      performative,
      content: encode({ reason }),
      ontology: complaintOntology,
      inReplyTo: replyWith,
      conversationId,
      protocol,
    },
  ]
}

/** Why a partner gave up, as a sentence. */
export function reasonOf({ sender, performative, content }: Message): string {
  const reason: unknown = typeof content === 'string' ? content : Object(content).reason
  return typeof reason === 'string' && reason !== ''
    ? reason
    : `${sender} answered with "${performative}".`
}
