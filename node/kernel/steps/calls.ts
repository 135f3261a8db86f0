// A journey's peer asks after each step until it has the outcome, and the step's peer only answers.
// So a journey may move or restart at any time, and nothing has to find it. README.md has the rules.
import { z } from 'zod'
import { hashOf, hashSchema } from '../../../crypto/hash.ts'
import { bytesSchema, countSchema } from '../../../crypto/packing.ts'
import { signedSchema } from '../../../crypto/signed.ts'
import { turnLimits } from '../../limits.ts'
import { defineCall } from '../base/calls.ts'
import { turnErrorSchema } from '../mail/reports.ts'
import type { PendingStep } from '../persistence/pending-steps.ts'
import { visitedSchema } from '../persistence/visited.ts'

const field = z.string().max(turnLimits.fieldChars)
/** The end of the journey's travel log, which shows that the caller holds it. */
const logSchema = z.array(signedSchema).max(8)

const startSchema = z.object({
  launch: signedSchema,
  bundle: signedSchema,
  visited: visitedSchema,
  place: field,
  attempt: countSchema,
  exportName: field,
  input: z.string().max(turnLimits.valueBytes),
  native: z.boolean().optional(),
  /** What is left of its `timeoutMs`. */
  withinMs: z.number().optional(),
})

export type StepStartRequest = z.infer<typeof startSchema>

const outcomeSchema = z.discriminatedUnion('ok', [
  z.object({ ok: z.literal(true), value: z.string() }),
  z.object({ ok: z.literal(false), error: turnErrorSchema }),
])

const newsSchema = z.discriminatedUnion('kind', [
  /** `unknown`: it never began here, or was lost before it had consent. `busy`: there is no room. */
  z.object({ kind: z.enum(['running', 'needsConsent', 'unknown', 'busy']) }),
  /** It had consent, and has no outcome. */
  z.object({ kind: z.literal('interrupted') }),
  z.object({ kind: z.literal('lacks'), chunks: z.array(hashSchema) }),
  z.object({ kind: z.literal('done'), outcome: outcomeSchema }),
])

export type StepNews = z.infer<typeof newsSchema>

export const askAfterStep = defineCall({
  name: 'step',
  request: z.object({
    log: logSchema,
    key: hashSchema,
    /** Begins it, unless it is known. */
    start: startSchema.optional(),
    consents: z.boolean(),
  }),
  answer: z.object({
    news: newsSchema,
    lines: z.array(z.string().max(turnLimits.logLineChars)).max(turnLimits.logLines + 1),
  }),
})

export type StepQuestion = z.infer<typeof askAfterStep.request>
export type StepAnswer = z.infer<typeof askAfterStep.answer>

/** For a start that has been answered with `lacks`. */
export const supplyChunks = defineCall({
  name: 'stepChunks',
  request: z.object({ bundle: signedSchema, chunks: z.array(bytesSchema) }),
  answer: z.object({}),
})

export const cancellationSchema = z.object({ log: logSchema, keys: z.array(hashSchema) })

export const cancelSteps = defineCall({
  name: 'cancelSteps',
  request: cancellationSchema,
  answer: z.object({}),
})

/** One attempt of one journey. A recovered copy that asks the same again gets the same outcome. */
export function keyOfStep(
  step: Pick<PendingStep, 'place' | 'attempt' | 'exportName' | 'input'>,
): string {
  return hashOf([step.place, step.attempt, step.exportName, step.input].join('\0'))
}
