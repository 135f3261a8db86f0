import { text } from 'node:stream/consumers'
import type { Command } from 'commander'
import { seconds } from '../../../doors/cli/parsers.ts'
import type { Session } from '../../../doors/cli/session.ts'
import { safe, say, table } from '../../../doors/cli/terminal.ts'

interface Options {
  forget?: boolean
  timeout?: number
}

export function addTaclCommand(program: Command, session: Session): void {
  program
    .command('tacl')
    .description('tell or ask an agent in TACL')
    .argument('<agent>', 'such as WorkflowAgent, or WorkflowAgent@lab-2')
    .argument('<message>', "as in 'Tom be actor.' or '_who be actor?', or - for standard input")
    .option('--forget', 'take back what the message tells')
    .option('--timeout <seconds>', 'how long to wait for the reply (default: 30)', seconds)
    .action(async (agent: string, given: string, { forget, timeout: timeoutMs }: Options) => {
      const message = given === '-' ? await text(process.stdin) : given
      const answer = await session.client.call('tacl', { agent, message, forget, timeoutMs })
      session.print(answer, ({ reply, bindings }) => {
        say(safe(reply))
        const variables = Object.keys(bindings[0] ?? {})
        if (variables.length === 0 || !process.stdout.isTTY) return
        table(
          variables.map(name => `_${name}`),
          bindings.map(binding => variables.map(name => binding[name] ?? '')),
        )
      })
    })
}
