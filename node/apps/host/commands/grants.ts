import { type Command, InvalidArgumentError } from 'commander'
import { commandNamed } from '../../../doors/cli/app-commands.ts'
import { showGrants } from '../../../doors/cli/commands/config.ts'
import { repeated } from '../../../doors/cli/parsers.ts'
import type { Session } from '../../../doors/cli/session.ts'
import { note } from '../../../doors/cli/terminal.ts'
import type { AppGrant } from '../../app.ts'
import { type Allowable, allowable, fullPower } from '../grants/wording.ts'

interface GrantOptions {
  to?: string
  origin?: string[]
}

export const toHelp = "the peer whose owner it is for (default: this peer's own)"

export function addGrantCommands(program: Command, session: Session): void {
  program
    .command('allow')
    .description(
      'let agents run commands or native steps, or send requests; alone, list the grants',
    )
    .argument('[ability]', 'exec, native or fetch; several with commas', parseAbilities)
    .option('--to <peer>', toHelp)
    .option('--origin <url>', 'where fetch may send requests; may be repeated', repeated)
    .addHelpText('after', `\n${fullPower}`)
    .action(async (abilities: Allowable[] | undefined, { to, origin }: GrantOptions) => {
      if (abilities) {
        session.print(await session.client.call('allow', { abilities, to, origins: origin }), show)
      } else if (to !== undefined || origin) {
        program.error('error: name what to allow: exec, native or fetch')
      } else session.print(await session.client.call('grants', {}), show)
    })

  program
    .command('disallow')
    .description('withdraw a grant, and stop what runs under it')
    .argument('<ability>', 'exec, native or fetch; several with commas', parseAbilities)
    .option('--to <peer>', toHelp)
    .option('--origin <url>', 'withdraw only this origin of fetch; may be repeated', repeated)
    .action(async (abilities: Allowable[], { to, origin }: GrantOptions) => {
      session.print(await session.client.call('disallow', { abilities, to, origins: origin }), show)
    })

  commandNamed(program, 'up').option(
    '--allow <abilities>',
    "with --join: give the inviter's owner exec, native or both, and so all that this user can do",
    parseAbilities,
  )
}

function parseAbilities(text: string, earlier: Allowable[] = []): Allowable[] {
  const named = text.split(',').map(word => allowable.find(it => it === word.trim().toLowerCase()))
  if (named.every(ability => ability !== undefined)) return [...earlier, ...named]
  throw new InvalidArgumentError(
    'The abilities are exec, native and fetch. For writing, use `are share NAME DIR --write`.',
  )
}

function show(grants: AppGrant[]): void {
  if (grants.length > 0) showGrants(grants)
  else note('Nothing is granted: no agent can run commands, send requests or write here.')
  if (grants.some(({ ability }) => ability === 'exec' || ability === 'native')) note(fullPower)
}
