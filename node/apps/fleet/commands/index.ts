import { type AppCommands, helpGroups } from '../../../doors/cli/app-commands.ts'
import { addAcrossCommands } from './across.ts'
import { addGroupOptions, addGroupsCommand } from './groups.ts'
import { notes } from './notes.ts'
import { addRunOptions } from './run.ts'
import { addScheduleCommands } from './schedules.ts'

export const fleetCommands: AppCommands = {
  notes,
  add(program, session) {
    program.commandsGroup(helpGroups.machines)
    addAcrossCommands(program, session)
    program.commandsGroup(helpGroups.managing)
    addScheduleCommands(program, session)
    addGroupsCommand(program, session)
    addGroupOptions(program, session)
    addRunOptions(program, session)
  },
}
