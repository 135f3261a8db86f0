import { z } from 'zod'
import { defineTool, msOf, type Tool, waitSchema } from '../../doors/mcp/tool.ts'

export const examplesSchema = z
  .array(z.string())
  .describe(
    'Each is `ARGUMENTS => RESULT` in JavaScript, such as `"kitten", "sitting" => 3` or `[1, 2, 3], 2 => [[1, 2], [3]]`.',
  )

const search = defineTool({
  name: 'search',
  description: `Find an existing function before writing one, among the npm packages and source trees that \
the team's machines hold, private ones included. \`words\` ranks packages and their functions by what they do. \
\`examples\` runs functions in a sandbox, and gives only those that return these results, each with its import \
line and call. Give either, or both, which is quickest for examples. If \`complete\` is false, \`missed\` and \
\`untried\` say what was not searched.`,
  input: z.strictObject({
    words: z.string().optional().describe('Such as "parse yaml" or "edit distance".'),
    examples: examplesSchema.optional(),
    grep: z.string().optional().describe('A regular expression that a line of source must match.'),
    limit: z.int().min(1).default(10).describe('The most packages to give.'),
    waitSeconds: waitSchema,
  }),
  effect: 'reads',
  run: ({ waitSeconds, ...question }, call) =>
    call('search', { ...question, timeoutMs: msOf(waitSeconds) }),
})

const details = defineTool({
  name: 'package_details',
  description: `Describe a package that search has found: its README, licence, dependencies and install \
scripts, its versions, and the machines that hold them.`,
  input: z.strictObject({
    name: z.string().describe('Its npm name.'),
    range: z.string().optional().describe('A version, range or tag. The default is the latest.'),
  }),
  effect: 'reads',
  run: (wanted, call) => call('info', wanted),
})

export const packagesTools: Tool[] = [search, details]
