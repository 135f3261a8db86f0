import assert from 'node:assert/strict'
import { Server } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { networkLimits } from '../../../../node/limits.ts'
import { type TestPeer, until, useScene } from '../membership/scene.ts'

const size = 10
const linksOf = (peer: TestPeer) => peer.mesh.peers().filter(it => it.connected && !it.onDemand)

describe('a network that is too large for a link with everyone', () => {
  const { peer } = useScene()
  const usual = { ...networkLimits }
  before(() =>
    Object.assign(networkLimits, {
      reviewMs: 100,
      idleLinkMs: 300,
      probeMs: 1000,
      presenceLullMs: 200,
    }),
  )
  after(() => Object.assign(networkLimits, usual))

  const allSee = (peers: TestPeer[]) =>
    until(`${peers.length} peers see each other, and no one else`, () =>
      peers.every(one => {
        const others = peers.filter(other => other !== one).map(({ name }) => name)
        return one.connected().join() === others.join()
      }),
    )

  async function largeNetwork(listenOf: (at: number) => string[] | undefined = () => undefined) {
    const peers = [await peer('p0').start({ neighbours: 2 })]
    for (let at = 1; at < size; at++) {
      const joiner = peer(`p${at}`)
      joiner.listen = listenOf(at) ?? joiner.listen
      peers.push(await joiner.start({ neighbours: 2, join: await peers[0]!.token() }))
    }
    await allSee(peers)
    return peers
  }

  /** Each picks two, and a tree's worth may be needed to join the groups that this makes. */
  const thinsOut = (peers: TestPeer[]) =>
    until('only standing links are left', () => peers.flatMap(linksOf).length / 2 <= 2.5 * size)

  it('opens one connection to a member that is slow to answer, and none to others', async () => {
    const peers = [await peer('p0').start({ neighbours: 1 })]
    for (let at = 1; at < 6; at++)
      peers.push(await peer(`p${at}`).start({ neighbours: 1, join: await peers[0]!.token() }))
    await allSee(peers)
    await until('only standing links are left', () => peers.flatMap(linksOf).length / 2 <= 7)
    Object.assign(networkLimits, { relayAfterMs: 1000, dialMs: 40_000, idleLinkMs: 60_000 })
    const { emit } = Server.prototype
    let connections = 0
    // The system accepts a connection at once, however busy its process is.
    Server.prototype.emit = function (this: Server, ...event: any[]) {
      if (event[0] !== 'connection') return emit.apply(this, event as any)
      connections++
      setTimeout(() => emit.apply(this, event as any), 1.5 * networkLimits.relayAfterMs)
      return true
    }
    try {
      const dials = peers.flatMap((from, at) => {
        const to = peers.slice(at + 1).find(it => from.mesh.network.link(it.key)?.onStandby)
        return to ? [{ from, to }] : []
      })
      for (const { from, to } of dials) from.mesh.network.send(to.key, 'calls', Buffer.from([1]))
      await until('all have come', () => peers.flatMap(it => it.frames).length === dials.length)
      assert.ok(dials.length > 1)
      assert.equal(connections, dials.length)
    } finally {
      Server.prototype.emit = emit
      Object.assign(networkLimits, {
        relayAfterMs: usual.relayAfterMs,
        dialMs: usual.dialMs,
        idleLinkMs: 300,
      })
    }
  })

  it('keeps few links, and loses no frame while the others come and go', async () => {
    const peers = await largeNetwork()
    await thinsOut(peers)
    const from = peers.find(one => one.mesh.peers().some(it => it.onDemand))!
    const toName = from.mesh.peers().find(it => it.onDemand)!.name
    const to = peers.find(({ name }) => name === toName)!
    const isClosed = () => from.mesh.network.link(to.key)?.onStandby
    for (const one of peers) one.events.length = 0

    // The pauses sweep across the moment at which the link is retired.
    const sent: number[] = []
    for (let pauseMs = 280; pauseMs < 520; pauseMs += 20) {
      for (const [one, other] of [
        [from, to],
        [to, from],
      ] as const) {
        one.mesh.network.send(other.key, 'calls', Buffer.from([sent.length]))
      }
      sent.push(sent.length)
      await until('both have come', () => [from, to].every(it => it.frames.length === sent.length))
      await sleep(pauseMs)
    }
    await until('the link is closed again', isClosed)
    for (const side of [from, to])
      assert.deepEqual(
        side.frames.map(({ bytes }) => bytes[0]),
        sent,
      )
    assert.deepEqual(
      peers.flatMap(one => one.events),
      [],
    )

    await to.stop()
    await allSee(peers.filter(one => one !== to))
    await to.start({ neighbours: 2, incarnation: 'restored' })
    await allSee(peers)
    await until('all know the new run', () =>
      peers.every(one => one === to || one.mesh.network.link(to.key)?.incarnation === 'restored'),
    )

    const survivors = [from, to]
    await Promise.all(peers.filter(one => !survivors.includes(one)).map(one => one.stop()))
    await allSee(peers.filter(one => survivors.includes(one)))
    await from.reaches(to)
  })

  it('holds together through the one member that can be dialled', async () => {
    const peers = await largeNetwork(() => [])
    const [hub, a, b] = peers as [TestPeer, TestPeer, TestPeer]
    await until('the leaves have one link each', () =>
      peers.slice(1).every(one => linksOf(one).length === 1),
    )
    await Promise.all(peers.slice(2).map(other => a.reaches(other)))
    await until('the relayed links are retired', () => linksOf(a).length === 1)

    await hub.stop()
    await until('a and b are alone', () => [...a.connected(), ...b.connected()].length === 0)
    await hub.start({ neighbours: 2 })
    await allSee(peers)
    await b.reaches(a)
  })
})
