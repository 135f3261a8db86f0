import { type AppCommands, helpGroups } from '../../../doors/cli/app-commands.ts'
import { notes } from './notes.ts'
import { addTaclCommand } from './tacl.ts'
import { addWorkflowCommands } from './workflow.ts'

export const workflowCommands: AppCommands = {
  notes,
  add(program, session) {
    program.commandsGroup(helpGroups.messages)
    addTaclCommand(program, session)
    program.commandsGroup('Workflow:')
    addWorkflowCommands(program, session)
  },
}
