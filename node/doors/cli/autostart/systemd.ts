import { homedir } from 'node:os'
import { join } from 'node:path'
import { backgroundLimits, second } from '../../../limits.ts'
import { allocatorSettings } from '../allocator.ts'
import type { Command, Job, Starter } from './starter.ts'

const systemctl = (...args: string[]): Command => ['systemctl', '--user', ...args]

/** A unit of the user's own manager, so it needs no root. */
export function systemd({ name, home, command }: Job): Starter {
  const id = `${name}.service`
  // systemd takes no quote or backslash in the program's own path, and no escape for its `$`.
  const words = /["'\\$]/.test(command[0]) ? ['/usr/bin/env', ...command] : command
  const settings = Object.entries(allocatorSettings).map(setting => setting.join('='))
  return {
    id,
    file: join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd', 'user', id),
    encoding: 'utf8',
    text: () => `[Unit]
Description=ARE peer (${home.folder.replaceAll('%', '%%')})
StartLimitIntervalSec=0

[Service]
ExecStart=${words.map(quoted).join(' ')}
Environment=${settings.join(' ')}
# \`are down\` ends the peer with status 0, and wrong usage with 2.
Restart=on-failure
RestartPreventExitStatus=2
RestartSec=${backgroundLimits.restartMs / second}

[Install]
WantedBy=default.target
`,
    enable: [systemctl('daemon-reload'), systemctl('enable', id)],
    advice:
      'It needs systemd and a login of this user, not `su` or `sudo`. Without systemd, have your system run `are up --unattended`.',
    stop: systemctl('stop', id),
    start: systemctl('start', id),
    disable: [systemctl('disable', id)],
    beforeLogin: {
      command: ['loginctl', '--no-ask-password', 'enable-linger'],
      otherwise:
        'The peer runs only while you are logged in. To have it start at boot, run `sudo loginctl enable-linger $USER`.',
    },
  }
}

function quoted(word: string): string {
  const literal = word.replace(/[%$]/g, '$&$&')
  return /^[\w/.:=@+-]+$/.test(word) ? word : `"${literal.replace(/["\\]/g, '\\$&')}"`
}
