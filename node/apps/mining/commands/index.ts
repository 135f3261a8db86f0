import type { AppCommands } from '../../../doors/cli/app-commands.ts'
import { addDomainCommands } from './domains.ts'
import { addMiningCommands } from './mining.ts'
import { notes } from './notes.ts'

export const miningCommands: AppCommands = {
  notes,
  add(program, session) {
    program.commandsGroup('Mining:')
    addMiningCommands(program, session)
    addDomainCommands(program, session)
  },
}
