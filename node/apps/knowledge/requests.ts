import { isAbsolute } from 'node:path'
import { z } from 'zod'
import { levelSchema } from '../../kernel/security/policy.ts'
import { absoluteIri } from './graph/terms.ts'
import { knowledgeLimits } from './limits.ts'

export const baseName = z
  .string()
  .regex(
    /^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,63}$/u,
    "must be a knowledge base's name: up to 64 letters, digits, ., - and _, starting with a letter or digit",
  )

const iri = z
  .string()
  .max(knowledgeLimits.prefixChars)
  .regex(absoluteIri, 'must be an absolute IRI, such as http://example.org/')
const variable = z.string().min(1).max(256)
const variables = z.array(variable).max(3 * knowledgeLimits.patterns)

export const loadSchema = z.strictObject({
  files: z
    .array(z.string().refine(isAbsolute, 'must be an absolute path'))
    .max(knowledgeLimits.filesPerLoad)
    .optional(),
  text: z.string().optional(),
  replace: z.boolean().optional(),
  level: levelSchema.optional(),
  baseIri: iri.optional(),
})

const queryFields = z.strictObject({
  pattern: z.string(),
  optional: z.array(z.string()).max(knowledgeLimits.patterns).optional(),
  kb: z.union([variable, z.array(variable).max(knowledgeLimits.bases)]).optional(),
  mustBind: variables.optional(),
  mayBind: variables.optional(),
  premises: z.string().max(knowledgeLimits.premiseChars).optional(),
  prefixes: z
    .record(z.string().regex(/^(\p{L}[\p{L}\p{N}_-]{0,63})?$/u), iri)
    .refine(given => Object.keys(given).length <= knowledgeLimits.prefixes, 'are too many')
    .optional(),
  bundleSize: z.int().min(1).optional(),
})

export const querySchema = queryFields.refine(
  ({ pattern, optional = [] }) =>
    pattern.length + optional.join('').length <= knowledgeLimits.patternChars,
  `The patterns are over ${knowledgeLimits.patternChars} characters in all`,
)

export const continuationSchema = z.strictObject({
  handle: z.string().max(100),
  bundleSize: z.int().min(0).optional(),
})

/** Chosen first, because a union's error does not say what is wrong. */
export function schemaFor(request: unknown): typeof querySchema | typeof continuationSchema {
  return 'handle' in Object(request) ? continuationSchema : querySchema
}
