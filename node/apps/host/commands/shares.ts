import { resolve } from 'node:path'
import type { Command } from 'commander'
import type { Level } from '../../../../agents/formats/message.ts'
import type { OutputOf } from '../../../doors/api/operations.ts'
import { parseLevel, whoHas } from '../../../doors/cli/commands/config.ts'
import type { Session } from '../../../doors/cli/session.ts'
import { note, safe, say, table } from '../../../doors/cli/terminal.ts'
import { holderOf } from '../grants/wording.ts'
import { toHelp } from './grants.ts'

interface ShareOptions {
  level?: Level
  write?: boolean
  to?: string
}

export function addShareCommands(program: Command, session: Session): void {
  program
    .command('share')
    .description('let agents read a folder; with no arguments, list the shares')
    .argument('[name]')
    .argument('[dir]')
    .option('--level <level>', 'who may read it: guest, member (the default) or owner', parseLevel)
    .option('--write', "let one owner's agents also write and remove files in it")
    .option('--no-write', 'withdraw that')
    .option('--to <peer>', `with --write: ${toHelp}`)
    .action(async (name?: string, dir?: string, options: ShareOptions = {}) => {
      if (name === undefined && Object.keys(options).length === 0) {
        return session.print(await session.client.call('shares', {}), showShares)
      }
      if (!name || !dir) {
        return program.error('error: give a name and a folder, as in `are share logs /var/log`')
      }
      const input = { name, folder: resolve(dir), ...options }
      session.print(await session.client.call('share', input), ({ folder, level, writers }) => {
        say(safe(`The agents of ${whoHas[level]} can now read ${folder} as "${name}".`))
        for (const writer of writers ?? [])
          say(safe(`Those of ${holderOf(writer)} can write and remove files in it.`))
      })
    })

  program
    .command('unshare')
    .description('stop sharing a folder')
    .argument('<name>')
    .action(async (name: string) => {
      session.print(await session.client.call('unshare', { name }), () =>
        say(safe(`${name} is no longer shared.`)),
      )
    })
}

function showShares(shares: OutputOf<'shares'>): void {
  const rows = shares.map(({ name, level, folder, problem, writers = [] }) => [
    name,
    level,
    writers.flatMap(({ owner, peers }) => (peers.length > 0 ? peers : owner)).join(', ') || '-',
    problem ? `${folder} (${problem})` : folder,
  ])
  table(['NAME', 'LEVEL', 'WRITERS', 'FOLDER'], rows)
  if (rows.length === 0) note('Nothing is shared. Share a folder with `are share NAME DIR`.')
}
