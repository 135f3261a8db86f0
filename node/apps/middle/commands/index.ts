import { type AppCommands, helpGroups } from '../../../doors/cli/app-commands.ts'
import { addServiceCommands } from './services.ts'

export const middleCommands: AppCommands = {
  add(program, session) {
    program.commandsGroup(helpGroups.messages)
    addServiceCommands(program, session)
  },
}
