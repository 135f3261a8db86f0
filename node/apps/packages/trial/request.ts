import { z } from 'zod'
import { exampleLimits, isExampleValue } from '../../../../agents/apps/packages/formats/example.ts'
import { literalOf } from '../../../../agents/formats/literal.ts'

export const exampleSchema = z
  .object({ args: z.array(z.unknown()), result: z.unknown() })
  .refine(
    ({ args, result }) => isExampleValue([args, result]) && isSmall([args, result]),
    `must hold only JSON5 values, of at most ${exampleLimits.chars} characters`,
  )

const sourceSchema = z
  .object({ args: z.array(z.string()), result: z.string() })
  .refine(
    ({ args, result }) => `${args}${result}`.length <= exampleLimits.chars,
    `must be of at most ${exampleLimits.chars} characters`,
  )

export const requestSchema = z
  .object({
    examples: z
      .array(z.union([z.object({ source: sourceSchema }), exampleSchema]))
      .max(exampleLimits.examples),
    packages: z.array(z.object({ name: z.string(), version: z.string() })).optional(),
    export: z.string().min(1).optional(),
    except: z.string().optional(),
    only: z.string().optional(),
    cursor: z.string().optional(),
  })
  .refine(
    request => request.examples.length > 0 || request.export !== undefined,
    'needs an example, or the name of an export',
  )

export type Request = z.infer<typeof requestSchema>

function isSmall(value: unknown): boolean {
  try {
    return literalOf(value, { maxChars: exampleLimits.chars }) !== ''
  } catch {
    return false
  }
}
