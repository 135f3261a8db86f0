import { type AppCommands, helpGroups } from '../../../doors/cli/app-commands.ts'
import { addKbCommands } from './kb.ts'
import { notes } from './notes.ts'
import { addQueryCommand } from './query.ts'

export const knowledgeCommands: AppCommands = {
  notes,
  add(program, session) {
    program.commandsGroup(helpGroups.messages)
    addKbCommands(program, session)
    addQueryCommand(program, session)
  },
}
