import { basename, resolve } from 'node:path'
import type { Command } from 'commander'
import { repeated } from '../../../doors/cli/parsers.ts'
import type { Session } from '../../../doors/cli/session.ts'
import { safe, say, table } from '../../../doors/cli/terminal.ts'
import { showProfile } from './workflow-view.ts'

export function addPeopleCommands(workflow: Command, session: Session): void {
  workflow
    .command('people')
    .description('list who is present, with their roles and stand-ins')
    .action(async () => {
      session.print(await session.client.call('workflow-people', {}), people => {
        const rows = people.map(({ person, present, standIn = '', roles }) => [
          ...[person, present ? 'present' : 'away'],
          ...[standIn, roles.join(', ')],
        ])
        table(['PERSON', 'PRESENCE', 'STAND-IN', 'ROLES'], rows)
      })
    })

  workflow
    .command('assign')
    .description('say who holds a role in the processes that this peer starts or has started')
    .argument('<role>')
    .argument('[people...]', 'all of its holders, by the names of their peers')
    .option('--nobody', 'take the role from everyone')
    .action(async (role: string, people: string[], given: { nobody?: true }, command: Command) => {
      if (people.length > 0 === Boolean(given.nobody))
        command.error('error: name the people, or else give --nobody')
      session.print(await session.client.call('workflow-assign', { role, people }), now =>
        say(safe(`${now.role}: ${now.people.join(', ') || 'nobody'}`)),
      )
    })

  workflow
    .command('stand-in')
    .description('let a person do the work of someone who is away')
    .argument('[person]', 'who stands in')
    .option('--for <person>', 'who is away (default: you)')
    .option('--nobody', 'end the standing in')
    .action(
      async (by: string | undefined, given: { for?: string; nobody?: true }, command: Command) => {
        if ((by !== undefined) === Boolean(given.nobody))
          command.error('error: name a person, or else give --nobody')
        const input = { for: given.for, by: by ?? null }
        session.print(await session.client.call('workflow-stand-in', input), now =>
          say(safe(`${now.by ?? 'Nobody'} stands in for ${now.for}.`)),
        )
      },
    )
}

const toolExamples = `
Examples:
  are profile tool "word processor" libreoffice -- --writer
  are profile tool "word processor" --unset`

export function addProfileCommands(program: Command, session: Session): void {
  const profile = program
    .command('profile')
    .description('show or change your name, skills and tools')
    .option('--full-name <name>')
    .option('--skill <skill>', 'repeatable; together they replace the earlier ones', repeated)
    .action(async ({ fullName, skill }: { fullName?: string; skill?: string[] }) => {
      const { client } = session
      const isEdit = fullName !== undefined || skill !== undefined
      const input = { fullName, skills: skill?.filter(Boolean) }
      const answer = isEdit ? client.call('profile-set', input) : client.call('profile', {})
      session.print(await answer, showProfile)
    })

  profile
    .command('tool')
    .description('choose the program that you use for an application that tasks ask for')
    .argument('<application>')
    .argument('[command...]', 'the program and its first arguments; the files follow them')
    .option('--unset', 'forget the program')
    .addHelpText('after', toolExamples)
    .action(
      async (application: string, words: string[], given: { unset?: true }, tool: Command) => {
        if (words.length > 0 === Boolean(given.unset))
          tool.error('error: name a program, or else give --unset')
        const [program = null, ...args] = words
        // The peer runs in another folder.
        const command = program && basename(program) !== program ? resolve(program) : program
        const input = { application, command, args }
        session.print(await session.client.call('profile-tool', input), showProfile)
      },
    )
}
