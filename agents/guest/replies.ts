import { complaintOntology } from '../formats/conversation.ts'
import type { Draft, Message } from '../formats/message.ts'
import { misuse } from './arguments.ts'

/** Undefined for a complaint, which two agents would else answer for ever. */
export function replyTo(
  call: string,
  message: Message,
  draft: Draft,
): { to: string; draft: Draft } | undefined {
  if (typeof message?.sender !== 'string')
    throw misuse(call, 'the message that it answers', message)
  if (message.performative === 'sorry' && message.ontology === complaintOntology) return undefined
  const { conversationId, protocol, ontology, language, replyWith } = message
  const thread = { conversationId, protocol, ontology, language, inReplyTo: replyWith }
  const answer = typeof draft === 'object' ? { ...thread, ...draft } : draft
  return { to: message.replyTo ?? message.sender, draft: answer }
}
