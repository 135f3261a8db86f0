import type { Command } from 'commander'
import type { Session } from '../session.ts'
import { note, safe, say } from '../terminal.ts'

export function addNewCommand(program: Command, session: Session): void {
  program
    .command('new')
    .description('start a project: a typed agent and its test; needs no peer')
    .argument('<dir>', 'its folder. No file that is there is overwritten')
    .action(async (dir: string) => {
      const { writeProject } = await import('../new-project/write-project.ts')
      session.print(writeProject(dir), ({ folder, files }) => {
        say(safe(`Wrote ${files.join(', ')} in ${folder}.`))
        note('In that folder, with nothing to install:')
        note('  npm test                  # on peers in memory')
        note('  are run agent.ts --wait   # on your own peers')
      })
    })
}
