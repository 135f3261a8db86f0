import { z } from 'zod'
import {
  type NewCode,
  upgrade as upgradeAgent,
} from '../../../kernel/management/upgrade/request.ts'
import { absolutePath, fullName, oneAgent } from '../input.ts'
import { operation } from '../peer-parts.ts'
import { readResources } from './launch.ts'

export const newCodeInput = z.object({
  /** CommonJS that requires nothing but `are-agents/agent`. */
  source: z.string(),
  sourceMap: z.string().optional(),
  resources: z
    .array(absolutePath)
    .optional()
    .describe('They take the place of all that it has. Without this it keeps them.'),
})

export async function newCodeOf(input: z.output<typeof newCodeInput>): Promise<NewCode> {
  const { source, sourceMap, resources } = input
  return {
    code: Buffer.from(source),
    sourceMap: sourceMap === undefined ? undefined : Buffer.from(sourceMap),
    resources: resources && (await readResources(resources)),
  }
}

export const upgrade = operation({
  summary: 'Give an agent new code',
  input: oneAgent.extend(newCodeInput.shape),
  run: async (input, { core }) =>
    upgradeAgent(core, fullName(core, input.agent), await newCodeOf(input)),
})
