// What an agent's home is told. Reports travel as mail, so a home that is off blocks nothing.

import { z } from 'zod'
import { isErrorRecord, type Reason } from '../../../agents/formats/error-record.ts'
import { type Hash, hashOf } from '../../../crypto/hash.ts'
import { bytesSchema, countSchema } from '../../../crypto/packing.ts'
import { clockReadingSchema } from '../../../migration/frames.ts'
import { positionSchema } from '../../../migration/position.ts'
import { journeyLimits, turnLimits } from '../../limits.ts'
import { agentNameSchema } from '../persistence/resident.ts'

export const turnErrorSchema = z
  .object({
    name: z.string(),
    message: z.string(),
    stack: z.string(),
    code: z.union([z.string(), z.number()]).optional(),
    cause: z.custom<Reason>().optional(),
    errors: z.custom<Reason[]>().optional(),
  })
  .refine(isErrorRecord)

const outcomeSchema = z.union([z.object({ result: z.string() }), z.object({ error: z.string() })])

const checkpointLabelSchema = z.object({
  cause: z.enum(['launch', 'periodic', 'requested', 'latest']),
  epoch: countSchema,
  hop: countSchema,
  turns: countSchema,
  takenAt: z.number(),
  /** The host's, at that moment. Releases up to 0.2.0 left this out. */
  clock: clockReadingSchema.optional(),
  peer: z.string(),
  /** It has the state that `static upgrade` was given. */
  beforeUpgrade: z.literal(true).optional(),
})

/** The last attempts of a journey's steps, the oldest first. Its times are dates. */
export const timelineSchema = z.object({
  attempts: z
    .array(
      z.object({
        step: z.string().max(turnLimits.fieldChars),
        peer: z.string().max(64),
        attempt: countSchema,
        status: z.enum(['running', 'done', 'failed', 'cancelled']),
        startedAt: z.number().min(0).max(8e15),
        tookMs: z.number().optional(),
        error: z.string().max(journeyLimits.timelineErrorChars).optional(),
      }),
    )
    .max(journeyLimits.timeline),
  /** There were more. */
  isCut: z.boolean(),
})

export type Timeline = z.infer<typeof timelineSchema>

export const reportSchema = z.discriminatedUnion('kind', [
  /** A peer sends this in its own name. If the agent has ended there, that peer lacks its outcome. */
  z.object({
    kind: z.literal('moved'),
    name: agentNameSchema,
    position: positionSchema,
  }),
  /** From a home to a host: another copy has been at that position, or with `isOver` has ended. */
  z.object({
    kind: z.literal('rival'),
    name: agentNameSchema,
    position: positionSchema,
    isOver: z.literal(true).optional(),
  }),
  z.object({ kind: z.literal('event'), value: z.string() }),
  z.object({
    kind: z.literal('log'),
    lines: z.array(z.string()),
    level: z.enum(['info', 'error']),
    peer: z.string(),
    at: z.number(),
  }),
  /** With an error, a turn failed and the agent did not deal with it. Without, it runs again. */
  z.object({ kind: z.literal('failure'), error: z.string().optional() }),
  z.object({
    kind: z.literal('checkpoint'),
    label: checkpointLabelSchema,
    part: countSchema,
    parts: countSchema,
    bytes: bytesSchema,
  }),
  /** The agent waits for these children. One that it has just spawned comes with its position. */
  z.object({
    kind: z.literal('awaits'),
    children: z.array(z.object({ name: agentNameSchema, position: positionSchema.optional() })),
  }),
  /** For the owner, and the log of `agent`: the sender, or its parent. A peer may send it too. */
  z.object({ kind: z.literal('notice'), agent: agentNameSchema, text: z.string() }),
  /** A journey's, just before its end. */
  z.object({ kind: z.literal('timeline'), timeline: timelineSchema }),
  z.object({ kind: z.literal('end'), outcome: outcomeSchema }),
])

export type Report = z.infer<typeof reportSchema>
export type Outcome = z.infer<typeof outcomeSchema>
export type CheckpointLabel = z.infer<typeof checkpointLabelSchema>

/** What the last entry of the travel log says of the outcome. */
export function hashOfOutcome(outcome: Outcome): Hash {
  return hashOf('result' in outcome ? `result ${outcome.result}` : `error ${outcome.error}`)
}
