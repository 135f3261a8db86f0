import type { CommandNotes } from '../../../doors/cli/help.ts'

export const notes: CommandNotes = {
  'acl convert': ['JSON: {performative, sender, receivers, content, …}, or else {format, text}'],
}
