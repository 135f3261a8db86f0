import { resolve } from 'node:path'
import type { Command } from 'commander'
import { absolute, packageSpec } from '../parsers.ts'
import { exitCodes, type Session } from '../session.ts'
import { counted, note, noteColours, safe, say, showStatus, table } from '../terminal.ts'

export function addWarehouseCommands(program: Command, session: Session): void {
  program
    .command('add')
    .description('add package folders, .tgz files, or trees of them such as node_modules')
    .argument('<paths...>')
    .option('--replace', 'replace other files that are held under the same version')
    .action(async (paths: string[], { replace }: { replace?: boolean }) => {
      const report = await session.client.call(
        'add',
        { paths: absolute(paths), replace },
        ({ done, total, path }) => showStatus(`${done}/${total} ${path}`),
      )
      const { added, unchanged, skipped } = report
      for (const { path, reason } of skipped)
        note(`${noteColours.yellow('skipped')} ${safe(`${path}: ${reason}`)}`)
      const rest = [
        unchanged > 0 && `${unchanged} held already`,
        skipped.length > 0 && `${skipped.length} skipped`,
      ]
      session.print(report, () =>
        say(`${[`Added ${counted(added, 'package')}`, ...rest.filter(Boolean)].join(', ')}.`),
      )
      if (added + unchanged === 0 && skipped.length > 0) process.exitCode = exitCodes.failed
    })

  program
    .command('list')
    .description("list this peer's packages")
    .action(async () => {
      session.print(await session.client.call('list', {}), packages => {
        const rows = packages.map(({ name, version, license, description }) => [
          name,
          version,
          license,
          description,
        ])
        table(['NAME', 'VERSION', 'LICENCE', 'DESCRIPTION'], rows)
        if (rows.length === 0) note('The warehouse is empty. Fill it with `are add node_modules`.')
      })
    })

  program
    .command('remove')
    .description('remove one version of a package, or all, from this peer')
    .argument('<name[@version]>')
    .action(async (spec: string) => {
      session.print(await session.client.call('remove', packageSpec(spec)), ({ removed }) => {
        for (const { name, version } of removed) say(safe(`Removed ${name}@${version}.`))
      })
    })

  program
    .command('get')
    .description('fetch a package from whichever peer has it, check it, and unpack it')
    .argument('<name[@range]>')
    .requiredOption('--out <dir>', 'a new or empty folder')
    .option('--from <peer>', 'ask only this peer')
    .action(async (spec: string, { out, from }: { out: string; from?: string }) => {
      const { name, version: range } = packageSpec(spec)
      session.print(
        await session.client.call('get', { name, range, from, out: resolve(out) }),
        got => say(safe(`Unpacked ${got.name}@${got.version} from ${got.from} into ${out}.`)),
      )
    })
}
