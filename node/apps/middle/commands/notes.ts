import type { CommandNotes } from '../../../doors/cli/help.ts'

export const notes: CommandNotes = {
  services: [
    'It lists an offer once for each middle agent (`at`).',
    'JSON: {offers: [{capability, provider?, description, properties, at}], middleAgents, missed: [{peer, reason}]}',
  ],
  'services start': ['JSON: {agents}'],
  'services stop': ['Their open requests fail.', 'JSON: {agents}: those that were running'],
}
