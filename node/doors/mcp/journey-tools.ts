import { z } from 'zod'
import { AreError } from '../../errors.ts'
import type { Home } from '../../home/layout.ts'
import { itemsOf } from '../api/paging.ts'
import { bundleProjectFile, bundleText } from './journey-code.ts'
import { type Call, defineTool, msOf, type Tool, waitSchema } from './tool.ts'

const manual = `Run a journey: TypeScript that does work on the network's machines, in a sandbox without \
Node's modules, and goes on through restarts. Gives {agent, result}, {agent, error}, or {agent, running: true}, \
which journey_result takes up. Example:

export async function memory(host) { return (await host.system()).memory }
export default async function (trip, args) { return trip.each(trip.peers(), memory) }

The default export decides, and is replayed after a restart, so it acts only through trip: here, peers(), \
at(peer, step, input), each(peers, step, input) (gives [{peer, value} or {peer, error}]), map(step, inputs), \
sleep(ms), log(text). A step is an exported function (host, input) that shares no variables with it. \
host has name, system(), and for shared folders files.walk(share, glob), files.eachLine(share, glob, {contains}) \
and files.hash(share, path).`

const granted = `Where a machine has granted them to the user, there are also host.exec(command, args), \
host.fetch(url), files.write(share, path, data) and files.remove(share, path). These change real machines.`

const ungranted = `It cannot run commands, write files, make HTTP requests or run native steps. \
Only the user can change that, by starting this server as \`are mcp --with-grants\`.`

const agentSchema = z.string().describe('The name that run_journey gave.')

export function journeyTools(home: Home, withGrants: boolean): Tool[] {
  const launched = new Set<string>()
  return [
    defineTool({
      name: 'run_journey',
      description: `${manual} ${withGrants ? granted : ungranted}`,
      input: z.strictObject({
        source: z.string().optional().describe('The code, which imports nothing but types.'),
        file: z
          .string()
          .optional()
          .describe(
            'Or a .ts or .js file in the project, which may import its files and packages.',
          ),
        args: z.unknown().optional().describe("The default export's second argument."),
        waitSeconds: waitSchema,
      }),
      effect: withGrants ? 'destroys' : 'adds',
      async run({ source, file, args, waitSeconds }, call) {
        if ((source === undefined) === (file === undefined))
          throw new AreError('invalid', 'Give either `source` or `file`.')
        const code = await (file ? bundleProjectFile(file, home) : bundleText(source ?? ''))
        const { agent } = await call('run', { ...code, args, ungranted: !withGrants })
        launched.add(agent)
        return outcomeOf(agent, waitSeconds, call)
      },
    }),
    defineTool({
      name: 'journey_result',
      description:
        'Wait for a journey that is still running, or read the result of an earlier one. Gives what run_journey gives, with the last lines of its log.',
      input: z.strictObject({ agent: agentSchema, waitSeconds: waitSchema }),
      effect: 'reads',
      run: ({ agent, waitSeconds }, call) => outcomeOf(agent, waitSeconds, call),
    }),
    defineTool({
      name: 'stop_journey',
      description: 'End a journey that run_journey has launched in this session, with its steps.',
      input: z.strictObject({ agent: agentSchema }),
      effect: 'destroys',
      async run({ agent }, call) {
        if (launched.has(agent)) return call('kill-family', { agent })
        const message = `${agent} was not launched in this session. The user can end it with \`are kill\`.`
        throw new AreError('forbidden', message)
      },
    }),
  ]
}

const shownLines = 50

async function outcomeOf(agent: string, waitSeconds: number, call: Call): Promise<object> {
  const outcome = await call('result', { agent, wait: true, timeoutMs: msOf(waitSeconds) })
  let log: string[] = []
  for await (const { peer, text } of itemsOf({}, page => call('logs', { agent, ...page })))
    log = [...log.slice(1 - shownLines), `[${peer}] ${text}`]
  return log.length > 0 ? { ...outcome, lastLogLines: log } : outcome
}
