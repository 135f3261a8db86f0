import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { release } from '../../../../node/release.ts'
import { occupyPort } from '../../../end-to-end/ports.ts'
import { onLoopback, type PeerProcess } from '../../../end-to-end/processes.ts'
import { useLab } from '../../../end-to-end/scene.ts'

describe('the commands for peers', () => {
  const lab = useLab()
  let a: PeerProcess
  let b: PeerProcess
  let token: string
  before(async () => {
    a = await lab.peer('a').up('--name', 'a', ...onLoopback)
    token = (await a.json('invite')).token
    b = await lab.peer('b').up('--name', 'b', '--join', token, ...onLoopback)
  })

  it('`up` prints who and where the peer is, and `status` agrees', async () => {
    const { name, peerId, addresses, api, pid } = await a.json('status')
    assert.deepEqual(a.ready, { name, peerId, addresses, api, pid })
    assert.equal(name, 'a')
    assert.match(addresses[0], new RegExp(`^/ip4/127.0.0.1/tcp/[1-9]\\d*/p2p/${peerId}$`))
    assert.match(api, /^http:\/\/127\.0\.0\.1:[1-9]\d*$/)
  })

  it('`up --join` is ready only once it has joined, and `peers` lists the others', async () => {
    const role = { level: 'member', admin: true, owner: (await a.client.call('owner', {})).owner }
    assert.deepEqual(await b.json('peers'), [
      { name: 'a', peerId: a.ready.peerId, connected: true, version: release, ...role },
    ])
    assert.equal(
      (await a.are('peers')).stdout,
      `b\tconnected\t${release}\tmember\t${b.ready.peerId}\n`,
    )
  })

  it('`doctor` finds no problem in a healthy network', async () => {
    const { findings } = await b.json('doctor')
    assert.ok(findings.length > 0)
    assert.ok(findings.every(({ level }) => level !== 'problem'))
  })

  it('ARE_HOME picks the peer when --home is empty or absent', async () => {
    const user = lab.peer('user', ['env', `ARE_HOME=${b.home}`])
    assert.equal((await user.json('status', '--home', '')).name, 'b')
  })

  it('a second `up` in one home names the running peer and its pid, and harms nothing', async () => {
    await a.refuses(1, new RegExp(`peer a is already running .*pid ${a.ready.pid}`), 'up')
    assert.equal((await a.client.call('status', {})).pid, a.ready.pid)
  })

  it('a malformed name or address is wrong usage, and makes no home', async () => {
    const c = lab.peer('c')
    await c.refuses(2, /cannot be a peer's name/, 'up', ...onLoopback, '--name', 'my pc')
    await c.refuses(2, /not HOST:PORT/, 'up', ...onLoopback, '--api', '7400')
    await c.refuses(2, /Give a TCP multiaddr/, 'up', '--no-mdns', '--listen', '127.0.0.1:4001')
    assert.ok(!existsSync(c.home))
  })

  it('a used token admits no one else', async () => {
    const flags = ['--name', 'c', '--join', token, ...onLoopback]
    await lab.peer('c').refuses(1, /already been used/, 'up', ...flags)
    assert.equal((await a.client.call('peers', {})).length, 1)
  })

  it('a busy port is named, and does not use up the token', async () => {
    const c = lab.peer('c')
    const invitation = await a.client.call('invite', { level: 'guest' })
    const flags = ['--name', 'c', '--no-mdns', '--join', invitation.token]
    const { port, free } = await occupyPort()
    try {
      const inUse = new RegExp(`${port} is (already )?in use`)
      await c.refuses(1, inUse, 'up', ...flags, '--listen', `/ip4/127.0.0.1/tcp/${port}`)
      await c.refuses(1, inUse, 'up', ...flags, ...onLoopback, '--api', `127.0.0.1:${port}`)
    } finally {
      await free()
    }
    await c.up(...flags, ...onLoopback)
    assert.equal((await c.client.call('status', {})).connected, 2)
  })

  it('`down` stops the peer, and repeating --join is harmless', async () => {
    assert.equal((await b.json('down')).name, 'b')
    assert.equal(await b.exited(), 0)
    const { peerId } = b.ready
    await b.up('--join', token)
    assert.equal(b.ready.peerId, peerId)
  })

  it('Ctrl-C stops the peer cleanly, and a command that waits on it is told', async () => {
    const waiting = b.client.call('events', { agent: 'CLAgent', wait: true })
    const told = assert.rejects(waiting, { code: 'unreachable' })
    await b.client.call('status', {})
    assert.equal(await b.kill('SIGINT'), 0)
    await told
    assert.ok(!existsSync(join(b.home, 'api.json')))
    const lines = b.log.trim().split('\n')
    assert.equal(lines.map(line => JSON.parse(line)).at(-1).msg, 'Stopped')
  })

  it('a killed peer is not mistaken for a running one', async () => {
    await a.kill()
    await a.refuses(1, /No peer is running/, 'peers')
  })
})
