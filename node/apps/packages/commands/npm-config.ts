import { resolve } from 'node:path'
import { type Command, Option } from 'commander'
import type { OutputOf } from '../../../doors/api/operations.ts'
import type { Session } from '../../../doors/cli/session.ts'
import { flag, note, noteColours, safe, say, table } from '../../../doors/cli/terminal.ts'
import { type Client, clients } from '../npm/clients.ts'

interface NpmConfigOptions {
  client?: Client
  lockfile?: string
  token: boolean
  newToken?: boolean
}

const clientOption = (): Option =>
  new Option('--client <name>', 'the package manager (default: npm)').choices(clients)

export function addNpmConfigCommand(program: Command, session: Session): void {
  program
    .command('npm-config')
    .description('print the settings that point npm, pnpm, Yarn or Bun here')
    .addOption(clientOption())
    .option('--lockfile <file>', 'suit a project that has git or URL dependencies')
    .option('--no-token', "leave out the token, which the team's packages and publishing need")
    .addOption(new Option('--new-token', 'end the old token, and make another').conflicts('token'))
    .action(async ({ client, lockfile, token, newToken }: NpmConfigOptions) => {
      const wanted = newToken ? 'new' : 'current'
      const config = await session.client.call('npm-config', {
        client,
        lockfile: lockfile && resolve(lockfile),
        token: token ? wanted : 'none',
      })
      show(session, config, token ? ' For a file that you commit, add --no-token.' : '')
    })

  const tokens = program
    .command('npm-token')
    .description('read-only tokens for machines that are no peer')
  tokens
    .command('list', { isDefault: true })
    .description('list them')
    .action(async () => {
      session.print(await session.client.call('npm-tokens', {}), readers => {
        table(
          ['NAME', 'CREATED'],
          readers.map(({ name, createdAt }) => [name, createdAt]),
        )
        if (readers.length === 0) note('There is none. `are npm-token create NAME` makes one.')
      })
    })
  tokens
    .command('create')
    .description("make one, and print that machine's settings")
    .argument('<name>')
    .addOption(clientOption())
    .action(async (name: string, { client }: Pick<NpmConfigOptions, 'client'>) => {
      const config = await session.client.call('create-npm-token', { name, client })
      show(session, config, ' The token is not shown again.')
    })
  tokens
    .command('revoke')
    .description('end one')
    .argument('<name>')
    .action(async (name: string) => {
      const revoked = await session.client.call('revoke-npm-token', { name })
      session.print(revoked, () => say(safe(`The token ${name} no longer works.`)))
    })
}

function show(session: Session, config: OutputOf<'npm-config'>, advice: string): void {
  for (const warning of config.warnings) flag('warning:', warning)
  session.print(config, ({ file, lines }) => {
    for (const line of lines) say(safe(line))
    note(noteColours.dim(`These lines belong in ${file}.${advice}`))
  })
}
