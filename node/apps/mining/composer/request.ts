import { z } from 'zod'
import { compositionLimits as limits } from '../../../../agents/apps/mining/formats/composition.ts'
import { exampleLimits } from '../../../../agents/apps/packages/formats/example.ts'
import { exampleSchema } from '../../packages/trial/request.ts'
import { composerLimits } from './limits.ts'
import { packageVersion, programSchema } from './program-schema.ts'

const mostRejected = 64

const text = z.string().max(limits.requestChars)
const payer = z.string().max(100).optional()
const packages = z.array(z.object(packageVersion))

export const examplesSchema = z
  .array(exampleSchema)
  .min(1)
  .max(exampleLimits.examples)
  .refine(
    examples => examples.every(({ args }) => args.length === examples[0]?.args.length),
    'must all have the same number of arguments',
  )
  .refine(
    examples =>
      examples.every(({ args }) => args.length > 0 && args.length <= composerLimits.inputs),
    `must have from 1 to ${composerLimits.inputs} arguments each`,
  )

const part = z.object({
  words: text,
  synonyms: z.array(text).max(limits.synonymsPerPart).default([]),
  candidates: packages.max(limits.candidatesPerPart),
})

export const searchSchema = z.object({
  text,
  examples: examplesSchema,
  parts: z.array(part).min(1).max(limits.parts),
  spares: packages.max(limits.packages).default([]),
  rejected: z.array(programSchema).max(mostRejected).default([]),
  effort: z.enum(['quick', 'full']).default('full'),
  oneStep: z.boolean().default(false),
  cursor: z.string().max(100).optional(),
  payer,
})

export type SearchRequest = z.infer<typeof searchSchema>

export const checkSchema = z.object({
  program: programSchema,
  examples: examplesSchema,
  text: text.default(''),
  payer,
})
