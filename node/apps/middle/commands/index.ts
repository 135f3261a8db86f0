import { type AppCommands, helpGroups } from '../../../doors/cli/app-commands.ts'
import { notes } from './notes.ts'
import { addServiceCommands } from './services.ts'

export const middleCommands: AppCommands = {
  notes,
  add(program, session) {
    program.commandsGroup(helpGroups.messages)
    addServiceCommands(program, session)
  },
}
