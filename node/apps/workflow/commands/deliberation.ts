import { type Command, Option } from 'commander'
import type { InputOf } from '../../../doors/api/operations.ts'
import type { Session } from '../../../doors/cli/session.ts'
import { say } from '../../../doors/cli/terminal.ts'
import { showNotes } from './workflow-view.ts'

type Stance = { for?: boolean; against?: boolean }

export function addDeliberationCommands(workflow: Command, session: Session): void {
  async function add(input: InputOf<'workflow-note'>): Promise<void> {
    session.print(await session.client.call('workflow-note', input), ({ note }) =>
      say(`Added the ${input.kind} ${note}.`),
    )
  }
  const noting = (name: string, subject: string): Command =>
    workflow.command(name).argument('<instance>').argument(subject).argument('<text...>')

  workflow
    .command('issues')
    .description('show the issues of a process or a task, with all that was said on them')
    .argument('<instance>')
    .argument('[task]')
    .action(async (instance: string, task?: string) =>
      session.print(await session.client.call('workflow-notes', { instance, task }), showNotes),
    )

  noting('issue', '<task>')
    .description('raise a question on a task')
    .action((instance: string, task: string, words: string[]) =>
      add({ instance, kind: 'issue', task, text: words.join(' ') }),
    )

  noting('position', '<issue>')
    .description('offer an answer to an issue')
    .action((instance: string, on: string, words: string[]) =>
      add({ instance, kind: 'position', on, text: words.join(' ') }),
    )

  noting('argue', '<position>')
    .description('argue for or against a position')
    .addOption(new Option('--for', 'it speaks for the position').conflicts('against'))
    .option('--against', 'it speaks against the position')
    .action((instance: string, on: string, words: string[], given: Stance, command: Command) => {
      if (!given.for && !given.against) command.error('error: add --for or --against')
      const stance = given.for ? 'for' : 'against'
      return add({ instance, kind: 'argument', on, stance, text: words.join(' ') })
    })

  noting('decide', '<position>')
    .description('settle an issue by choosing a position, and say why')
    .action((instance: string, on: string, words: string[]) =>
      add({ instance, kind: 'decision', on, text: words.join(' ') }),
    )
}
