// The two kinds of open conversation, as they are stored and as they travel.
import { z } from 'zod'
import { conversationPrefix } from '../../../agents/formats/conversation.ts'
import { countSchema } from '../../../crypto/packing.ts'
import { agentLimits, turnLimits } from '../../limits.ts'
import { agentNameSchema } from '../persistence/resident.ts'

/** Absent if there is none, or once it has passed and the notices wait in the inbox. */
const deadline = z.number().optional()
const field = z.string().max(turnLimits.fieldChars)
const note = field.optional()

/** The host runs an `ask` itself, so it needs no machine in the agent's code. */
const askSchema = z.object({
  method: z.string(),
  /** The receivers for whom the method has not been called yet. */
  waiting: z.array(z.string()),
  timeoutMs: z.number(),
  deadline,
})

const talkSchema = z.object({
  version: z.literal(1),
  conversation: z.object({
    id: field.startsWith(conversationPrefix),
    conversationId: field,
    role: z.enum(['initiator', 'respondent']),
    machine: field,
    state: field,
    data: z.string(),
    partners: z.array(
      z.object({ name: agentNameSchema, replyWith: note, replyTo: agentNameSchema.optional() }),
    ),
    timeoutMs: z.number().optional(),
    protocol: note,
    ontology: note,
    language: note,
    onEnd: note,
    parent: note,
  }),
  /** The agent's turn in which it began. */
  turn: countSchema,
  /** How often the present state's timeout has failed its turn. */
  failedTimeouts: countSchema.optional(),
  deadline,
})

export const packedAsksSchema = z.array(z.tuple([z.string(), askSchema]))
export const packedTalksSchema = z.array(talkSchema).max(agentLimits.conversations)

export type Ask = z.infer<typeof askSchema>
/** A conversation that one of the agent's machines runs. */
export type Talk = z.infer<typeof talkSchema>
export type Wait = Ask | Talk

export function isTalk(wait: Wait): wait is Talk {
  return 'conversation' in wait
}

export function hasLapsed({ conversation, deadline }: Talk): boolean {
  return conversation.timeoutMs !== undefined && deadline === undefined
}
