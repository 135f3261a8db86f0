import { basename, resolve } from 'node:path'
import { type Command, Option } from 'commander'
import { repeated } from '../../../doors/cli/parsers.ts'
import type { Session } from '../../../doors/cli/session.ts'
import { safe, say, table } from '../../../doors/cli/terminal.ts'
import { holdsText, standInsText, standInText } from '../wording.ts'
import { announce } from './role-changes.ts'
import { showNotifier, showProfile } from './workflow-view.ts'

interface Assignment {
  nobody?: true
  process?: string
  instance?: string
  newOnly?: true
  yes?: true
}

export function addPeopleCommands(workflow: Command, session: Session): void {
  workflow
    .command('people')
    .description('list who is present, with their roles and stand-ins')
    .action(async () => {
      session.print(await session.client.call('workflow-people', {}), people => {
        const rows = people.map(it => [
          ...[it.person, it.present ? 'present' : 'away'],
          ...[standInsText(it), holdsText(it)],
        ])
        table(['PERSON', 'PRESENCE', 'STAND-IN', 'ROLES'], rows)
      })
    })

  workflow
    .command('assign')
    .description(
      'say who holds a role of a definition, also in its processes that this peer has started',
    )
    .argument('<role>')
    .argument('[people...]', 'all of its holders, by the names of their peers')
    .option('--nobody', 'take the role from everyone')
    .option('--process <name>', 'the definition, if several have the role')
    .addOption(
      new Option('--instance <instance>', 'change this running process alone').conflicts([
        'process',
        'newOnly',
      ]),
    )
    .option('--new-only', 'leave the running processes as they are')
    .option('--yes', 'do not ask before changing running processes')
    .action(async (role: string, people: string[], given: Assignment, command: Command) => {
      if (people.length > 0 === Boolean(given.nobody))
        command.error('error: name the people, or else give --nobody')
      const { process, instance, newOnly, yes } = given
      const input = { role, people, process, instance, running: newOnly && [] }
      const { changes } = await session.client.call('workflow-assign-preview', input)
      await announce(changes, yes || instance !== undefined)
      const running = changes.map(change => change.instance)
      session.print(await session.client.call('workflow-assign', { ...input, running }), now =>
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
          say(safe(standInText(now))),
        )
      },
    )
}

const ownOptionsHint = "Put -- before the program's own options. Add --help for examples."

const toolExamples = `
Examples:
  are profile tool "word processor" libreoffice -- --writer
  are profile tool "word processor" --unset`

const notifyExamples = `
An argument that is {} becomes the alert's text. The whole alert is on standard input, as JSON.

Examples:
  are profile notify notify-send {}
  are profile notify -- mail -s {} me@example.org
  are profile notify --test`

function commandIn([program, ...args]: string[]): { command: string | null; args: string[] } {
  if (program === undefined) return { command: null, args }
  // The peer runs in another folder.
  return { command: basename(program) === program ? program : resolve(program), args }
}

export function addProfileCommands(program: Command, session: Session): void {
  const profile = program
    .command('profile')
    .description('show or change your name, skills and tools')
    .option('--full-name <name>')
    .option('--skill <skill>', 'repeatable; together they replace the earlier ones', repeated)
    .hook('preAction', (own, acting) => {
      if (acting !== own && Object.keys(own.opts()).length > 0)
        acting.error('error: --full-name and --skill go with `are profile` alone')
    })
    .action(async ({ fullName, skill }: { fullName?: string; skill?: string[] }) => {
      const { client } = session
      const isEdit = fullName !== undefined || skill !== undefined
      const input = { fullName, skills: skill?.filter(Boolean) }
      const answer = isEdit ? client.call('profile-set', input) : client.call('profile', {})
      session.print(await answer, showProfile)
    })

  profile
    .command('notify')
    .description('show or choose the program that tells you of new, due and overdue work')
    .argument('[command...]', 'the program and its arguments')
    .option('--unset', 'forget the program')
    .option('--test', 'run it once now')
    .addHelpText('after', notifyExamples)
    .showHelpAfterError(ownOptionsHint)
    .action(async (words: string[], given: { unset?: true; test?: true }, notify: Command) => {
      const { client } = session
      if (words.length > 0 && given.unset) notify.error('error: name a program, or give --unset')
      if (words.length > 0 || given.unset) await client.call('profile-notify', commandIn(words))
      const answer = await client.call(given.test ? 'profile-notify-test' : 'profile-notifier', {})
      session.print(answer, showNotifier)
    })

  profile
    .command('tool')
    .description('choose the program that you use for an application that tasks ask for')
    .argument('<application>')
    .argument('[command...]', 'the program and its first arguments; the files follow them')
    .option('--unset', 'forget the program')
    .addHelpText('after', toolExamples)
    .showHelpAfterError(ownOptionsHint)
    .action(
      async (application: string, words: string[], given: { unset?: true }, tool: Command) => {
        if (words.length > 0 === Boolean(given.unset))
          tool.error('error: name a program, or else give --unset')
        const input = { application, ...commandIn(words) }
        session.print(await session.client.call('profile-tool', input), showProfile)
      },
    )
}
