import type { AppCommands } from '../../../doors/cli/app-commands.ts'
import { addDomainCommands } from './domains.ts'
import { addMiningCommands } from './mining.ts'

export const miningCommands: AppCommands = {
  add(program, session) {
    program.commandsGroup('Program mining:')
    addMiningCommands(program, session)
    addDomainCommands(program, session)
  },
}
