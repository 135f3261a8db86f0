import { homedir, userInfo } from 'node:os'
import { join } from 'node:path'
import { escapedXml } from '../../../../agents/formats/xml.ts'
import { backgroundLimits, second } from '../../../limits.ts'
import type { Job, Starter } from './starter.ts'

/** An agent of the user. `UserName` counts only if root installs the same file as a daemon. */
export function launchd({ name, home, command }: Job): Starter {
  const id = `are-agents.${name}`
  const file = join(homedir(), 'Library', 'LaunchAgents', `${id}.plist`)
  const { uid, username } = userInfo()
  return {
    id,
    file,
    encoding: 'utf8',
    text: () => `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>
  <string>${id}</string>
  <key>ProgramArguments</key>
  <array>
${command.map(word => `    <string>${escapedXml(word)}</string>`).join('\n')}
  </array>
  <key>UserName</key>
  <string>${escapedXml(username)}</string>
  <key>RunAtLoad</key>
  <true/>
  <key>KeepAlive</key>
  <dict>
    <key>SuccessfulExit</key>
    <false/>
  </dict>
  <key>ThrottleInterval</key>
  <integer>${backgroundLimits.restartMs / second}</integer>
  <key>ProcessType</key>
  <string>Interactive</string>
  <key>StandardErrorPath</key>
  <string>${escapedXml(home.log)}</string>
</dict>
</plist>
`,
    enable: [['launchctl', 'enable', `gui/${uid}/${id}`]],
    advice: 'It needs this user to be logged in at the screen, and no `sudo`.',
    stop: ['launchctl', 'bootout', `gui/${uid}/${id}`],
    start: ['launchctl', 'bootstrap', `gui/${uid}`, file],
    disable: [],
    beforeLogin: {
      otherwise: `The peer runs only while you are logged in. To have it start at boot, move ${file} to /Library/LaunchDaemons, and give it to root.`,
    },
  }
}
