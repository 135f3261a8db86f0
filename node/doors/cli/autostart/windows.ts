import { userInfo } from 'node:os'
import { join } from 'node:path'
import { escapedXml } from '../../../../agents/formats/xml.ts'
import { AreError } from '../../../errors.ts'
import type { Job, Starter } from './starter.ts'

/** A scheduled task. S4U runs it as the user, with no login, window or stored password. */
export function windows(job: Job): Starter {
  const { name: id, home } = job
  const file = join(home.folder, 'autostart.xml')
  return {
    id,
    file,
    encoding: 'utf16le',
    text: () => taskOf(job),
    enable: [['schtasks', '/Create', '/TN', id, '/XML', file, '/F']],
    advice: 'A task that starts at boot needs a terminal that was opened as administrator.',
    stop: ['schtasks', '/End', '/TN', id],
    start: ['schtasks', '/Run', '/TN', id],
    disable: [['schtasks', '/Delete', '/TN', id, '/F']],
  }
}

/** The defaults would end the peer after three days or on battery, and starve it of the disk. */
function taskOf({ command }: Job): string {
  for (const word of command) {
    const [variable] = /%[^%\\/]+%|\$\(\w+\)/.exec(word) ?? []
    if (variable === undefined) continue
    const message = `Task Scheduler would take ${variable} in ${word} for a variable, and has no way to escape it. Rename it.`
    throw new AreError('invalid', message)
  }
  const [program, ...args] = command
  const user = [process.env.USERDOMAIN, userInfo().username].filter(Boolean).join('\\')
  return `<?xml version="1.0"?>
<Task version="1.3" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo>
    <Description>ARE peer</Description>
  </RegistrationInfo>
  <Triggers>
    <BootTrigger/>
  </Triggers>
  <Principals>
    <Principal id="Owner">
      <UserId>${escapedXml(user)}</UserId>
      <LogonType>S4U</LogonType>
      <RunLevel>LeastPrivilege</RunLevel>
    </Principal>
  </Principals>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>4</Priority>
  </Settings>
  <Actions Context="Owner">
    <Exec>
      <Command>${escapedXml(quoted(program))}</Command>
      <Arguments>${escapedXml(args.map(quoted).join(' '))}</Arguments>
    </Exec>
  </Actions>
</Task>
`
}

/** For the C runtime, where backslashes are special only before a quote. No shell is involved. */
function quoted(word: string): string {
  if (/^[\w.:-]+$/.test(word)) return word
  return `"${word.replace(/(\\*)"/g, '$1$1\\"').replace(/\\+$/, '$&$&')}"`
}
