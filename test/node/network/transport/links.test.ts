import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:net'
import { Rejection } from '../../../../crypto/rejection.ts'
import { networkLimits } from '../../../../node/limits.ts'
import { endpointOf } from '../../../../node/network/transport/addresses.ts'
import { systemClock } from '../../../../node/platform/clock.ts'
import { until, useScene } from '../membership/scene.ts'

describe('links between members', () => {
  const { peer, network } = useScene()

  it('carries frames of every size in order on each channel, both ways at once', async () => {
    const { a, b } = await network('a', 'b')
    const sizes = [1, 65_535, networkLimits.frameBytes, 7, 300_000, ...Array(1000).fill(100)]
    const frames = sizes.map(size => randomBytes(size))
    for (const frame of frames) {
      for (const channel of ['calls', 'migrate'] as const) {
        a.mesh.network.send(b.key, channel, frame)
        b.mesh.network.send(a.key, channel, frame)
      }
    }
    for (const side of [a, b]) {
      await until('all have come', () => side.frames.length === 2 * frames.length)
      for (const channel of ['calls', 'migrate']) {
        const got = side.frames.filter(frame => frame.channel === channel)
        assert.ok(got.every((frame, index) => frame.bytes.equals(frames[index]!)))
      }
      assert.equal(side.events.length, 1)
    }
  })

  it('tells what the member said of itself, and drops frames while it is away', async () => {
    const { a, b } = await network('a', 'b')
    await b.stop()
    await until('a misses b', () => !a.mesh.network.link(b.key))
    a.mesh.network.send(b.key, 'calls', Buffer.from('lost'))
    await b.start({ version: '1.1.0', incarnation: 'restored' })
    await a.reaches(b)
    assert.equal(a.mesh.network.link(b.key)?.version, '1.1.0')
    assert.equal(a.mesh.network.link(b.key)?.incarnation, 'restored')
    assert.ok(b.frames.every(frame => frame.bytes.toString() !== 'lost'))
  })

  it('settles on one link when all dial each other at once', async () => {
    const all = Object.values(await network('a', 'b', 'c'))
    for (let round = 0; round < 4; round++) {
      for (const member of all) await member.stop()
      for (const member of all) (await member.open()).events.length = 0
      await Promise.all(all.map(member => member.mesh.connect()))
      for (const from of all) for (const to of all) if (from !== to) await from.reaches(to)
      for (const member of all) {
        const others = all.filter(other => other !== member).map(other => `up ${other.name}`)
        assert.deepEqual(member.events.toSorted(), others)
      }
    }
  })

  it('finds a peer again that restarts at once, with one down and one up', async () => {
    const { a, b } = await network('a', 'b')
    for (const [restarted, other] of [
      [a, b],
      [b, a],
      [b, a],
    ] as const) {
      other.events.length = 0
      await restarted.stop()
      await restarted.start()
      await other.reaches(restarted)
      assert.deepEqual(other.events, [`down ${restarted.name}`, `up ${restarted.name}`])
    }
  })

  it('finds peers through any one member when they restart on other ports', async () => {
    const { a, b, c } = await network('a', 'b', 'c')
    await a.stop()
    await c.stop()
    await a.start({ listen: ['/ip4/127.0.0.2/tcp/0'] })
    await c.start({ listen: ['/ip4/127.0.0.3/tcp/0'] })
    await a.reaches(c)
    assert.deepEqual(b.connected(), ['a', 'c'])
  })

  it('keeps dialling a member however many dials have failed', async () => {
    const { a, b } = await network('a', 'b')
    await a.stop()
    await b.stop()
    let dials = 0
    const deadEnd = createServer(socket => {
      dials++
      socket.destroy()
    }).listen(endpointOf(b.listen[0]!))
    const isPause = (ms: number) => ms <= networkLimits.redialMs && ms !== networkLimits.heartbeatMs
    const after = (ms: number, action: () => void) =>
      systemClock.after(isPause(ms) ? 1 : ms, action)
    try {
      await once(deadEnd, 'listening')
      // As it listens nowhere, only its own dials can bring the link back.
      await a.start({ listen: [], clock: { ...systemClock, after } })
      await until('thirty dials have failed', () => dials >= 30)
    } finally {
      await new Promise(resolve => deadEnd.close(resolve))
    }
    await b.start()
    await a.reaches(b)
  })

  it('passes on a new address after a restore from a backup whose clock is behind', async () => {
    const { a, b } = await network('a', 'b')
    await b.stop()
    const restored = peer('b')
    restored.clockOffsetMs = -3_600_000
    await restored.start({ seed: b.seed, owner: b.owner, join: await a.token() })
    const c = await peer('c').open({ join: await a.token(), listen: [] })
    await c.mesh.connect()
    await until('c has dialled b', () => c.connected().includes('b'))
  })

  it('drops only the link that brought a frame the core rejects, and heals it', async () => {
    const { a, b, c } = await network('a', 'b', 'c')
    a.onFrame = bytes => {
      if (bytes.length === 3) throw new Rejection('The offer is malformed.')
    }
    b.mesh.network.send(a.key, 'migrate', Buffer.from('bad'))
    await until('the link is back', () => a.events.length === 4)
    await b.reaches(a)
    await c.reaches(a)
    assert.deepEqual(a.events, ['up b', 'up c', 'down b', 'up b'])
    assert.ok(a.logged.some(line => line.peer === 'b' && line.reason === 'The offer is malformed.'))
  })

  it('takes a link down and up, after send has returned, when too much waits to be sent', async () => {
    const { a, b } = await network('a', 'b')
    const frame = Buffer.alloc(networkLimits.frameBytes)
    for (let sent = 0; sent < 2 * networkLimits.unsentBytes; sent += frame.length) {
      a.mesh.network.send(b.key, 'migrate', frame)
    }
    assert.deepEqual(a.events, ['up b'])
    await a.reaches(b)
    assert.deepEqual(a.events, ['up b', 'down b', 'up b'])
    assert.ok(a.logged.some(line => /wait to be sent/.test(line.reason ?? '')))
  })
})
