// `are exec --at all -- true` on five peers, beside five new ssh connections at once. The sshd is
// this part's own: on loopback, with its own keys, and with Debian's default ciphers.
import { type ChildProcess, execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { promisify } from 'node:util'
import { freePort } from '../test/end-to-end/ports.ts'
import { eventually, type Lab } from '../test/end-to-end/processes.ts'
import type { Bench } from './part.ts'
import { cpuMsOf } from './process-usage.ts'
import { elapsedMs, inTurns } from './timing.ts'

const run = promisify(execFile)
const sshd = '/usr/sbin/sshd'

export async function measure({ lab, report }: Bench): Promise<void> {
  const peers = await lab.network('a', 'b', 'c', 'd', 'e')
  for (const peer of peers) await peer.client.call('allow', { abilities: ['exec'], to: 'a' })
  const server = existsSync(sshd) ? await startSshd(lab) : undefined
  if (!server) report.skip('ssh', "install Debian's openssh-server and openssh-client.")
  const peersCpuMs = (): number => peers.reduce((sum, peer) => sum + cpuMsOf(peer), 0)
  const cpu: number[] = []
  try {
    const times = await inTurns({
      ssh: () => elapsedMs(() => Promise.all(peers.map(() => server && run('ssh', server.args)))),
      async are() {
        const before = peersCpuMs()
        const ms = await elapsedMs(async () => {
          const { status, stderr } = await peers[0].are('exec', '--at', 'all', '--', 'true')
          if (status !== 0) throw new Error(stderr)
        })
        cpu.push(peersCpuMs() - before)
        return ms
      },
    })
    const sshMs = server && report.figure('5 new ssh connections at once', 'ms', times.ssh)
    const areMs = report.figure('are exec --at all -- true', 'ms', times.are)
    report.figure('its CPU time, at all peers', 'ms', cpu.slice(1))
    report.target('are exec on 5 peers', sshMs && areMs / sshMs, '× ssh', { atMost: 0.5 })
  } finally {
    server?.child.kill()
  }
}

/** `args` make ssh run `true` there, with none of the user's settings or keys. */
async function startSshd(lab: Lab): Promise<{ child: ChildProcess; args: string[] }> {
  const [hostKey, userKey] = [lab.path('host-key'), lab.path('user-key')]
  for (const key of [hostKey, userKey])
    await run('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key])
  const port = await freePort()
  const settings = [
    ...[`ListenAddress 127.0.0.1:${port}`, `HostKey ${hostKey}`, 'PidFile none'],
    ...[`AuthorizedKeysFile ${userKey}.pub`, 'AuthenticationMethods publickey', 'StrictModes no'],
  ]
  // Root's sshd needs this folder, which its service would make.
  if (process.getuid?.() === 0) mkdirSync('/run/sshd', { recursive: true })
  const child = spawn(sshd, ['-D', '-e', '-f', lab.file('sshd.conf', settings.join('\n'))])
  let log = ''
  child.stderr.on('data', chunk => {
    log += chunk
  })
  await Promise.race([eventually('sshd', () => log.includes('listening')), once(child, 'exit')])
  if (child.exitCode !== null) throw new Error(`sshd did not start: ${log}`)
  const known = lab.file('known', `[127.0.0.1]:${port} ${readFileSync(`${hostKey}.pub`, 'utf8')}`)
  const options = ['BatchMode=yes', 'IdentitiesOnly=yes', 'IdentityAgent=none']
  const flags = [...options, `UserKnownHostsFile=${known}`].flatMap(option => ['-o', option])
  const args = ['-F', 'none', ...flags, '-i', userKey, '-p', String(port), '127.0.0.1', 'true']
  return { child, args }
}
