import assert from 'node:assert/strict'
import { chmodSync, existsSync, readFileSync, rmSync } from 'node:fs'
import { readContact } from '../../../../node/home/contact.ts'
import { eventually, Lab, onLoopback, PeerProcess } from '../../../end-to-end/processes.ts'

describe('a peer in the background', () => {
  const lab = new Lab()
  let peer: PeerProcess

  /** Stands in for a system's program. Asked to start the job, it starts the peer as the job would. */
  const standIn = (program: string, then = ''): void => {
    const script = `#!/bin/sh
echo "${program} $*" >> "$HOME/calls"
case " $* " in *" start "* | *" bootstrap "* | *" /Run "*)
  "$NODE" dist/are.js up --unattended --home "$PEER" >/dev/null 2>&1 &
esac
${then}`
    chmodSync(lab.file(`bin/${program}`, script), 0o755)
  }
  const calls = (): string[] => {
    const lines = readFileSync(lab.path('calls'), 'utf8').trim().split('\n')
    rmSync(lab.path('calls'))
    return lines
  }
  const isUp = () => peer.client.call('status', {}).catch(() => undefined)

  before(() => {
    const home = lab.path(`R&D's "50%" $HOME`)
    // Nothing but the stand-ins can be found, and the machine's own folders are out of reach.
    const env = { PATH: lab.path('bin'), HOME: lab.folder, NODE: process.execPath, PEER: home }
    const settings = Object.entries(env).map(pair => pair.join('='))
    peer = new PeerProcess('a', home, ['env', '-i', ...settings])
  })

  after(async () => {
    const contact = await readContact(peer.client.home)
    if (contact && (await isUp())) process.kill(contact.pid, 'SIGKILL')
    await lab.close()
  })

  it("fails with the peer's own error if it cannot start", async () => {
    await peer.refuses(2, /is not HOST:PORT/, 'up', '--detach', '--api', 'x')
    assert.ok(!existsSync(peer.home))
    const flags = ['--detach', '--json', '--service', 'absent.ts', ...onLoopback]
    const { stdout } = await peer.refuses(1, /absent\.ts does not exist/, 'up', ...flags)
    assert.match(JSON.parse(stdout).error, /^The service file/)
  })

  it('is ready when `are up --detach` returns, and logs to its home', async () => {
    const ready = await peer.json('up', '--detach', '--name', 'a', ...onLoopback)
    const { name, peerId, addresses, api, pid } = await peer.client.call('status', {})
    assert.deepEqual(ready, { name, peerId, addresses, api, pid })
    assert.match(readFileSync(peer.client.home.log, 'utf8'), /"msg":"Started"/)
    await peer.refuses(1, new RegExp(`already running .*pid ${pid}`), 'up', '--detach')
  })

  it('gives a service manager no failure to retry while it runs', async () => {
    assert.equal((await peer.are('up', '--unattended')).status, 0)
  })

  it('leaves no file behind after --print, or if the system refuses', async () => {
    const { file, text } = await peer.json('autostart', 'on', '--print', '--system', 'systemd')
    assert.match(text, /^Restart=on-failure$/m)
    standIn('systemctl', 'echo "No bus" >&2; exit 1')
    await peer.refuses(1, /daemon-reload` failed: No bus/, 'autostart', 'on', '--system', 'systemd')
    assert.ok(!existsSync(file))
    assert.equal(calls().length, 1)
    await peer.refuses(1, /has no schtasks/, 'autostart', 'on', '--system', 'windows')
  })

  it('is not started a second time by `are autostart on`', async () => {
    standIn('systemctl')
    const { name, warnings } = await peer.json('autostart', 'on', '--system', 'systemd')
    assert.deepEqual(calls(), ['systemctl --user daemon-reload', `systemctl --user enable ${name}`])
    assert.match(warnings.join('\n'), /sudo loginctl enable-linger.*running already/s)
  })

  const gui = `gui/${process.getuid?.()}`
  const stories = {
    systemd: (name: string) => [
      'systemctl --user daemon-reload',
      `systemctl --user enable ${name}`,
      'loginctl --no-ask-password enable-linger',
      `systemctl --user stop ${name}`,
      `systemctl --user start ${name}`,
      `systemctl --user disable ${name}`,
    ],
    launchd: (name: string, file: string) => [
      `launchctl enable ${gui}/${name}`,
      `launchctl bootout ${gui}/${name}`,
      `launchctl bootstrap ${gui} ${file}`,
    ],
    windows: (name: string, file: string) => [
      `schtasks /Create /TN ${name} /XML ${file} /F`,
      `schtasks /End /TN ${name}`,
      `schtasks /Run /TN ${name}`,
      `schtasks /Delete /TN ${name} /F`,
    ],
  }
  for (const [system, story] of Object.entries(stories)) {
    it(`is switched on, started and switched off through ${system}`, async () => {
      for (const program of ['systemctl', 'loginctl', 'launchctl', 'schtasks']) standIn(program)
      await peer.client.call('down', {})
      await eventually('the peer to stop', async () => !(await isUp()))
      const { name, file, on } = await peer.json('autostart', 'on', '--system', system)
      assert.ok(on)
      const text = readFileSync(file, system === 'windows' ? 'utf16le' : 'utf8')
      assert.match(text, /are\.js.*up.*--unattended.*--home.*R&/s)
      await eventually('the peer to start', isUp)
      const off = await peer.json('autostart', 'off', '--system', system)
      assert.deepEqual([off.on, off.running, existsSync(file)], [false, true, false])
      assert.deepEqual(calls(), story(name, file))
    })
  }
})
