import { type AppCommands, commandNamed, helpGroups } from '../../../doors/cli/app-commands.ts'
import { addAclCommands } from './acl.ts'
import { notes } from './notes.ts'

export const fipaCommands: AppCommands = {
  notes,
  add(program, session) {
    program.commandsGroup(helpGroups.messages)
    addAclCommands(program, session)
    const flags = '--fipa-http <host:port>'
    commandNamed(program, 'up').option(
      flags,
      'exchange mail with JADE and other FIPA platforms (default: off)',
    )
    commandNamed(program, 'autostart').option(flags, 'as for `are up`, which does not remember it')
  },
  status: ({ fipaHttp }) => [['fipa-http', fipaHttp ?? 'off']],
  async startFlags(autostart) {
    const { fipaHttp } = autostart.opts<{ fipaHttp?: string }>()
    if (fipaHttp === undefined) return []
    const mistake = (await import('../../../option-mistakes.ts')).mistakeIn({ fipaHttp })
    if (mistake) autostart.error(`error: ${mistake}`)
    return ['--fipa-http', fipaHttp]
  },
}
