import { resolve } from 'node:path'
import { type Command, Option } from 'commander'
import type { Session } from '../../../doors/cli/session.ts'
import { flag, note, noteColours, safe, say } from '../../../doors/cli/terminal.ts'

interface NpmConfigOptions {
  lockfile?: string
  token: boolean
  newToken?: boolean
}

export function addNpmConfigCommand(program: Command, session: Session): void {
  program
    .command('npm-config')
    .description('print the .npmrc lines that make npm install from your peers')
    .option('--lockfile <file>', 'suit a project that has git or URL dependencies')
    .option('--no-token', 'leave out the token, which only publishing needs')
    .addOption(new Option('--new-token', 'end the old token, and make another').conflicts('token'))
    .action(async ({ lockfile, token, newToken }: NpmConfigOptions) => {
      const wanted = newToken ? 'new' : 'current'
      const config = await session.client.call('npm-config', {
        lockfile: lockfile && resolve(lockfile),
        token: token ? wanted : 'none',
      })
      for (const warning of config.warnings) flag('warning:', warning)
      session.print(config, ({ lines }) => {
        for (const line of lines) say(safe(line))
        if (token) note(noteColours.dim('For an .npmrc that you commit, add --no-token.'))
      })
    })
}
