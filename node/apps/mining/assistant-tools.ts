import { z } from 'zod'
import { defineTool, msOf, type Tool, waitSchema } from '../../doors/mcp/tool.ts'
import { examplesSchema } from '../packages/assistant-tools.ts'

const mine = defineTool({
  name: 'mine',
  description: `Compose several functions of the team's packages into one expression that is tested against \
your examples. Use it when search finds no single function. With the status "solved", \`expression\` is the \
program and \`steps\` are its functions; if \`alternatives\` fit too, add an example that tells them apart. \
With "running", go on with mining_result. It writes no files.`,
  input: z.strictObject({
    request: z
      .string()
      .describe('The steps in English, such as "strip html tags, then make a slug".'),
    examples: examplesSchema.min(1),
    waitSeconds: waitSchema,
  }),
  effect: 'adds',
  run: ({ waitSeconds, ...request }, call) =>
    call('mine', { ...request, timeoutMs: msOf(waitSeconds) }),
})

const miningResult = defineTool({
  name: 'mining_result',
  description: 'Wait for a request that mine left "running". Gives what mine gives.',
  input: z.strictObject({
    id: z.int().positive().describe('The id that mine gave.'),
    waitSeconds: waitSchema,
  }),
  effect: 'reads',
  run: ({ id, waitSeconds }, call) => call('mine-result', { id, timeoutMs: msOf(waitSeconds) }),
})

export const miningTools: Tool[] = [mine, miningResult]
