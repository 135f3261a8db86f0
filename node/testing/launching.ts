import { z } from 'zod'
import type { Core } from '../core/core.ts'
import type { Context } from '../doors/api/operation.ts'
import { run } from '../doors/api/operations/launch.ts'
import { bundleAgent } from '../doors/bundling/bundle-agent.ts'
import { checked, pathSchema } from './arguments.ts'
import type { RunOptions } from './types.ts'

const runSchema = z.strictObject({
  args: z.unknown().optional(),
  name: z.string().optional(),
  resources: z.array(pathSchema).default([]),
})

export async function launchFile(
  core: Core,
  file: string | URL,
  options: RunOptions,
): Promise<string> {
  const terms = checked('run', runSchema, options)
  const bundle = await bundleAgent(checked('run', pathSchema, file))
  const { agent } = await run.run({ ...bundle, ...terms }, { core } as Context<never>)
  return agent
}
