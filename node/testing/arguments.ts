// Tests are often plain JavaScript, so what they pass is checked.

import { resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { z } from 'zod'
import { fullName } from '../doors/api/input.ts'
import { AreError } from '../errors.ts'
import type { Kernel } from '../kernel/kernel.ts'
import { day, testingLimits } from '../limits.ts'

export const durationSchema = z
  .number()
  .nonnegative()
  .max(36_500 * day)

export const patienceSchema = z.strictObject({
  timeoutMs: durationSchema.default(testingLimits.waitMs),
})

export const pathSchema = z
  .union([z.string(), z.instanceof(URL)], 'expected a path, or the URL of a file')
  .transform(path => (typeof path === 'string' ? resolve(path) : fileURLToPath(path)))

const agentSchema = z.string('expected its name, which `await peer.run(file)` gives')

export function agentNamed(core: Kernel, given: unknown): string {
  return fullName(core, checked('the agent', agentSchema, given))
}

export function checked<T>(method: string, schema: z.ZodType<T>, given: unknown): T {
  const parsed = schema.safeParse(given)
  if (parsed.success) return parsed.data
  throw new AreError('invalid', `Wrong input for ${method}: ${z.prettifyError(parsed.error)}`)
}
