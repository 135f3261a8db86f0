import { z } from 'zod'
import { toJson } from '../../../../agents/formats/state-codec.ts'
import { AreError } from '../../../errors.ts'
import type { Received } from '../../../kernel/mail/letter.ts'
import { isHad } from '../../../kernel/persistence/desks.ts'
import { second, turnLimits } from '../../../limits.ts'
import { encodeGiven, fullName, oneAgent, timeoutSchema } from '../input.ts'
import { operation } from '../peer-parts.ts'
import { shownValue } from '../unsealing.ts'
import { within } from '../waiting.ts'

export interface Reply {
  performative: string
  sender: string
  content: unknown
  conversationId?: string | undefined
  ontology?: string | undefined
}

/** No answer has come. A message that is not `delivered` waits in the outbox. */
export interface Sent {
  agent: string
  delivered: boolean
}

/** Long enough to learn that there is no such agent, which is better said now than in a log. */
const confirmationMs = 3 * second

const fieldSchema = z.string().min(1).max(turnLimits.fieldChars).optional()

export const send = operation({
  summary: 'Send a message to an agent',
  input: oneAgent.extend({
    content: z.unknown().optional(),
    performative: z.string().min(1).max(64).default('request'),
    conversationId: fieldSchema,
    protocol: fieldSchema,
    ontology: fieldSchema,
    wait: z.boolean().default(false),
    timeoutMs: timeoutSchema.optional(),
  }),
  async run(
    { performative, conversationId, protocol, ontology, wait, timeoutMs, ...input },
    { core, signal, sealing },
  ): Promise<Reply | Sent> {
    const agent = fullName(core, input.agent)
    const answer = Promise.withResolvers<Received>()
    const content = encodeGiven(input.content, 'content')
    const draft = { performative, content, conversationId, protocol, ontology }
    let unshown: Received | undefined
    const letter = core.userDesk.send(agent, draft, message => {
      unshown ??= message
      answer.resolve(message)
    })
    try {
      if (!wait) {
        await letter.settled(confirmationMs)
        await core.store.durable()
      }
      const reply = await within(answer.promise, wait ? timeoutMs : 0, signal)
      if (reply && (wait || isHad(reply.sender))) unshown = undefined
      if (reply && wait) {
        return {
          performative: reply.performative,
          sender: reply.sender,
          content: await shownValue(reply.content, sealing),
          ...(reply.conversationId !== undefined && { conversationId: reply.conversationId }),
          ...(reply.ontology !== undefined && { ontology: reply.ontology }),
        }
      }
      if (reply && isHad(reply.sender))
        throw new AreError('not-found', Object(toJson(reply.content)).reason)
      return { agent, delivered: await letter.settled(0) }
    } finally {
      letter.close()
      core.tasks.run(() => unshown && core.userDesk.leave(unshown))
    }
  },
})
