import { resolve } from 'node:path'
import type { z } from 'zod'
import { bundleAgent } from '../doors/bundling/bundle-agent.ts'
import { checked, pathSchema } from './arguments.ts'
import type { UpgradeOptions } from './types.ts'

/**
 * A file and its options, as the input of the API's operation. An unknown option is refused, since a
 * test that silently ignores one proves the wrong thing.
 */
export async function codeInput<Schema extends z.ZodObject>(
  schema: Schema,
  file: string | URL,
  options: UpgradeOptions & Record<string, unknown>,
): Promise<z.output<Schema>> {
  const bundle = await bundleAgent(checked('the file', pathSchema, file))
  const resources = options.resources?.map(path => resolve(path))
  const input = { ...options, ...bundle, resources }
  return checked('the options', schema.strict(), input) as z.output<Schema>
}
