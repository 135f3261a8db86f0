import { resolve } from 'node:path'
import type { Command } from 'commander'
import type { Session } from '../../../doors/cli/session.ts'
import { counted, flag, note, safe, say, table } from '../../../doors/cli/terminal.ts'

export function addSourceCommands(program: Command, session: Session): void {
  program
    .command('sources')
    .description('list the working trees that `add --source` has made searchable')
    .option('--remove <dir>', "forget this one; the folder's files stay")
    .action(async ({ remove }: { remove?: string }) => {
      if (remove !== undefined) {
        const removed = await session.client.call('remove-source', { path: resolve(remove) })
        return session.print(removed, ({ path }) => say(safe(`${path} is no longer searched.`)))
      }
      session.print(await session.client.call('sources', {}), trees => {
        const rows = trees.map(it => [
          it.name,
          it.files,
          it.watched ? 'watched' : it.copiedAt,
          it.path,
        ])
        table(['NAME', 'FILES', 'COPIED', 'PATH'], rows)
        if (rows.length === 0)
          note('This peer has no source tree. Add one with `are add --source DIR`.')
      })
    })
}

/** `are add --source`. `others` are the paths and options that mean packages. */
export async function addSource(
  session: Session,
  paths: string[],
  { source = '', watch, ...others }: { source?: string; watch?: boolean },
  command: Command,
): Promise<void> {
  if (paths.length > 0 || Object.keys(others).length > 0)
    command.error('error: --source takes one folder, and goes only with --watch')
  if (source === '') command.error('error: --source needs a folder. Check its quotes')
  const report = await session.client.call('add-source', { path: resolve(source), watch })
  for (const { path, reason } of report.leftOut) flag('left out', `${path}: ${reason}`)
  session.print(report, ({ name, path, files, watched }) => {
    say(safe(`The team can now search ${counted(files, 'file')} of ${path}, as ${name}.`))
    if (watched) say(safe(`The peer now keeps ${path} current.`))
  })
}
