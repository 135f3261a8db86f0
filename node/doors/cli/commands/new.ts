import type { Command } from 'commander'
import type { Session } from '../session.ts'
import { note, safe, say } from '../terminal.ts'

export function addNewCommand(program: Command, session: Session): void {
  program
    .command('new')
    .description('start a project: a typed agent and its test; needs no peer')
    .argument('<dir>', 'its folder. No file that is there is overwritten')
    .option('--link', 'only connect a project that exists to this installation of ARE')
    .action(async (dir: string, { link }: { link?: boolean }) => {
      const { linkProject, writeProject } = await import('../new-project/write-project.ts')
      session.print(link ? linkProject(dir) : writeProject(dir), ({ folder, files }) => {
        say(safe(files.length > 0 ? `Wrote ${files.join(', ')} in ${folder}.` : 'Nothing to link.'))
        if (link) return
        note('In that folder, with nothing to install:')
        note('  npm test                  # on peers in memory')
        note('  are run agent.ts --wait   # on your own peers')
      })
    })
}
