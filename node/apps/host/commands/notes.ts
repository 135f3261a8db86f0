import type { CommandNotes } from '../../../doors/cli/help.ts'

export const notes: CommandNotes = {
  share: [
    'JSON with NAME DIR: {name, folder, level, writers?: [{owner, peers}]}',
    'JSON alone: [{name, folder, level, problem?}]',
  ],
  allow: ['JSON: [{ability, owner, peers, scope?}]'],
  disallow: ['JSON: as `are allow`'],
  cp: ['JSON: {files, bytes, skipped?}'],
  unshare: ['JSON: {name}'],
}
