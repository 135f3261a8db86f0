import { type AppCommands, helpGroups } from '../../../doors/cli/app-commands.ts'
import { addCopyCommand } from './copy.ts'
import { addGrantCommands } from './grants.ts'
import { notes } from './notes.ts'
import { addServiceOptions, serviceFlags } from './operator-services.ts'
import { addShareCommands } from './shares.ts'

export const hostCommands: AppCommands = {
  notes,
  add(program, session) {
    program.commandsGroup(helpGroups.settings)
    addShareCommands(program, session)
    addGrantCommands(program, session)
    program.commandsGroup(helpGroups.machines)
    addCopyCommand(program, session)
    addServiceOptions(program)
  },
  startFlags: serviceFlags,
}
