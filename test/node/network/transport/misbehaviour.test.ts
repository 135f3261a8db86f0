import assert from 'node:assert/strict'
import { once } from 'node:events'
import { certificates, claimPeer } from '../../../../crypto/certificate.ts'
import { readToken } from '../../../../crypto/invitation.ts'
import { newSeed, peerSigner } from '../../../../crypto/keys.ts'
import { pack, unpackTrusted } from '../../../../crypto/packing.ts'
import { networkLimits } from '../../../../node/limits.ts'
import { peerRecords } from '../../../../node/network/membership/peer-record.ts'
import { Roster } from '../../../../node/network/membership/roster.ts'
import {
  Control,
  channelProtocols,
  helloProtocol,
  spoken,
  wireProtocol,
} from '../../../../node/network/transport/control.ts'
import { writeFrame } from '../../../../node/network/transport/framing.ts'
import { type Host, openHost } from '../../../../node/network/transport/host.ts'
import { systemClock } from '../../../../node/platform/clock.ts'
import { type TestPeer, until, useScene } from '../membership/scene.ts'
import { openBareHost } from './bare-host.ts'

const credentialsOf = (peer: TestPeer) =>
  unpackTrusted(Roster.load(peer.store!)!.newsOf([], [peer.key])[0]!) as object
const peerRecord = { addresses: [], release: '1.0.0', mdns: false, serial: 2 ** 50 }

function hello(credentials: object, fields = {}) {
  const self = { version: '1.0.0', protocol: spoken, incarnation: 'x', run: 'x', now: Date.now() }
  return { kind: 'hello' as const, ...self, credentials: pack(credentials), ...fields }
}

function prefixOf(length: number) {
  const prefix = Buffer.alloc(4)
  prefix.writeUInt32BE(length)
  return prefix
}

describe('a peer that breaks the rules', () => {
  const hosts: Host[] = []
  afterEach(() => Promise.all(hosts.splice(0).map(host => host.libp2p.stop())))
  const { network } = useScene()

  /** A bare libp2p connection, on which the test speaks by hand. */
  async function call(target: TestPeer, seed = newSeed()) {
    const host = await openBareHost(seed)
    hosts.push(host)
    const connection = await host.dial(target.key, target.listen[0]!, new AbortController().signal)
    const closed = once(connection, 'close')
    const stream = await connection.newStream(helloProtocol)
    return { libp2p: host.libp2p, connection, closed, stream, control: new Control(stream) }
  }

  /** Stops `member`, and takes its place in a link with `target`. */
  async function linkAs(member: TestPeer, target: TestPeer, fields = {}) {
    const credentials = credentialsOf(member)
    await member.stop()
    return link(member, credentials, target, fields)
  }

  async function link(member: TestPeer, credentials: object, target: TestPeer, fields = {}) {
    const line = await call(target, member.seed)
    line.libp2p.services.pubsub.subscribe('members')
    line.control.send(hello(credentials, fields))
    await line.control.read('hello')
    const calls = await line.connection.newStream(channelProtocols.calls)
    await line.connection.newStream(channelProtocols.migrate)
    if (member.key < target.key) {
      await line.control.read('ready')
      line.control.send({ kind: 'choice', chosen: true })
    } else {
      line.control.send({ kind: 'ready' })
      await line.control.read('choice')
    }
    await line.control.read('news')
    const gossip = line.connection.streams.find(({ protocol }) => /meshsub/.test(protocol))!
    return { ...line, calls, gossip }
  }

  it('is disconnected, with no frame delivered, when it opens a channel as a non-member', async () => {
    const { a } = await network('a')
    const { connection, closed } = await call(a)
    await connection
      .newStream(channelProtocols.calls)
      .then(stream => writeFrame(stream, Buffer.from('hi')))
      .catch(() => {})
    await closed
    assert.deepEqual([a.events, a.frames], [[], []])
    assert.match(a.logged.at(-1)!.reason!, /calls channel was opened without permission/)
  })

  it('gets not a byte from any protocol but the hello as a non-member, and is disconnected', async () => {
    const { a } = await network('a', 'b')
    const protocols = (await call(a)).libp2p.getProtocols()
    for (const part of ['meshsub', 'id', 'ping', 'kad', 'hop', 'stop'])
      assert.ok(
        protocols.some(protocol => protocol.includes(`/${part}`)),
        part,
      )
    for (const protocol of protocols) {
      a.logged.length = 0
      const { connection, closed } = await call(a)
      const heard: unknown[] = []
      await connection
        .newStream(protocol)
        .then(stream => {
          stream.addEventListener('message', ({ data }) => heard.push(data))
          stream.send(Buffer.alloc(32))
        })
        .catch(() => {})
      await closed
      assert.deepEqual(heard, [])
      await until('a has recorded it', () => a.audit().length > 0)
      assert.deepEqual(a.audit(), [
        `Dropped a connection. ${protocol} was asked for without permission.`,
      ])
    }
  })

  it('gets nothing from a peer that listens but is in no network yet', async () => {
    const seed = newSeed()
    const joining = await openHost(seed, ['/ip4/127.0.0.1/tcp/0'], systemClock)
    const host = await openBareHost(newSeed())
    hosts.push(joining, host)
    const connection = await host.dial(
      undefined,
      joining.listening[0]!,
      new AbortController().signal,
    )
    await assert.rejects(host.libp2p.services.identify.identify(connection))
    joining.guardWith({ isMember: () => true, permit: async () => {} })
    await host.libp2p.services.identify.identify(connection)
  })

  it('is refused and recorded each time that it dials after it was revoked', async () => {
    const { a, b, c } = await network('a', 'b', 'c')
    const credentials = credentialsOf(b)
    const line = await linkAs(b, c)
    a.mesh.revoke('b')
    await line.closed
    await c.stop()
    await c.start()
    for (const target of [a, c, a, c]) {
      target.logged.length = 0
      const { control } = await call(target, b.seed)
      control.send(hello(credentials))
      await control.read('news')
      await assert.rejects(control.read('hello'), { message: 'b was revoked by a.' })
      assert.deepEqual(target.audit(), ['Refused a peer. b was revoked by a.'])
      assert.equal(target.mesh.network.link(b.key), undefined)
    }
  })

  it('gets only a refusal for a foreign, self-made or borrowed certificate', async () => {
    const { a, b } = await network('a', 'b')
    const { z } = await network('z')
    const signer = peerSigner(z.seed)
    const terms = certificates.read(Roster.load(z.store!)!.own.certificate.signed)
    const selfMade = { certificates: [certificates.sign(signer, { ...terms, network: a.key })] }
    const cases = [
      [credentialsOf(z), /another network/],
      [selfMade, /may not invite/],
      [credentialsOf(b), /another peer/],
    ] as const
    await Promise.all(
      cases.map(async ([credentials, message]) => {
        const { control, closed } = await call(a, z.seed)
        control.send(hello(credentials))
        await assert.rejects(control.read('hello'), { reason: 'membership', message })
        await closed
      }),
    )
    assert.deepEqual(a.events, ['up b'])
    assert.equal(a.mesh.members.ever(z.key), undefined)
    assert.equal(a.audit().filter(reason => reason.startsWith('Refused a peer')).length, 3)
  })

  it('cannot join under an owner who claimed another peer', async () => {
    const { a } = await network('a')
    const seed = newSeed()
    const { control } = await call(a, seed)
    const request = pack({
      secret: readToken(await a.token()).secret,
      name: 'b',
      claim: claimPeer(a.owner, a.key, a.key),
      peerRecord: peerRecords.sign(peerSigner(seed), peerRecord),
    })
    control.send({ kind: 'join', version: '1.0.0', protocol: spoken, request })
    await assert.rejects(control.read('welcome'), { message: /claim is for another peer/ })
    assert.deepEqual(a.mesh.peers(), [])
  })

  it('is refused by name while it speaks another protocol, and that is recorded once', async () => {
    const { a, b } = await network('a', 'b')
    const credentials = credentialsOf(b)
    await b.stop()
    await until('a misses b', () => a.connected().length === 0)
    a.logged.length = 0
    const older = { version: '0.2.0', protocol: { oldest: 1, newest: 1 } }
    const message = `ARE 0.2.0 (protocol 1) cannot talk to ARE 1.0.0 (protocol ${wireProtocol}). Upgrade the peer that runs ARE 0.2.0 (protocol 1).`
    for (let tries = 0; tries < 2; tries++)
      await assert.rejects(link(b, credentials, a, older), { reason: 'version', message })
    assert.equal(a.audit().length, 1)
    assert.equal(a.mesh.peers()[0]!.incompatible, message)
    const finding = (await a.mesh.diagnose()).at(-1)!
    assert.deepEqual([finding.topic, finding.message.includes(message)], ['version', true])

    const newer = { version: '9.0.0', protocol: { oldest: 99, newest: 99 } }
    await assert.rejects(link(b, credentials, a, newer), /Upgrade the peer that runs ARE 1\.0\.0/)
    await b.start()
    await b.reaches(a)
    assert.equal(a.mesh.peers()[0]!.incompatible, undefined)
  })

  const faults: [string, RegExp, (line: Awaited<ReturnType<typeof link>>) => void][] = [
    [
      'an oversized frame',
      /over the limit/,
      ({ calls }) => calls.send(prefixOf(networkLimits.frameBytes + 1)),
    ],
    [
      'an oversized control frame',
      /over the limit/,
      ({ stream }) => stream.send(prefixOf(2 ** 31)),
    ],
    [
      'a malformed control frame',
      /malformed/,
      ({ stream }) => writeFrame(stream, Buffer.from([0xc1])),
    ],
    [
      'a control frame out of turn',
      /in place of/,
      ({ control }) => control.send({ kind: 'ready' }),
    ],
    [
      'malformed gossip',
      /news of members is malformed/,
      ({ libp2p }) => void libp2p.services.pubsub.publish('members', Buffer.from([0xc1])),
    ],
    ['a closed gossip stream', /gossip stream closed/, ({ gossip }) => void gossip.close()],
    ['a reset stream', /calls stream closed/, ({ calls }) => calls.abort(new Error('reset'))],
    ['a closed stream', /calls stream closed/, ({ calls }) => void calls.close()],
  ]
  for (const [fault, reason, commit] of faults) {
    it(`loses its own link, and no other, over ${fault}`, async () => {
      const { a, b, c } = await network('a', 'b', 'c')
      const line = await linkAs(b, a)
      a.events.length = a.logged.length = 0
      commit(line)
      await line.closed
      await b.start()
      await b.reaches(a)
      await c.reaches(a)
      assert.deepEqual(a.events, ['down b', 'up b'])
      assert.match(a.logged[0]!.reason!, reason)
    })
  }

  it('is replaced by its next run if its old connection is open and does not answer', async () => {
    const { a, b } = await network('a', 'b')
    // The peer with the lower key is the one that chooses.
    const [chooser, other] = a.key < b.key ? [a, b] : [b, a]
    const old = await linkAs(other, chooser)
    chooser.events.length = chooser.logged.length = 0
    await other.start()
    await old.closed
    await other.reaches(chooser)
    assert.deepEqual(chooser.events, [`down ${other.name}`, `up ${other.name}`])
    assert.match(chooser.logged[0]!.reason!, /replaces it/)
  })

  it('cannot change the peer record of another member, and keeps its link', async () => {
    const { a, b, c } = await network('a', 'b', 'c')
    const forged = {
      ...peerRecords.sign(peerSigner(b.seed), { ...peerRecord, release: '6.6.6' }),
      signer: c.key,
    }
    await c.stop()
    const { control, calls } = await linkAs(b, a)
    control.send({ kind: 'news', news: pack({ cards: [forged] }) })
    await until('a has read it', () => a.logged.some(line => /was changed/.test(line.reason ?? '')))
    writeFrame(calls, Buffer.from('still here'))
    await until('the frame has come', () => a.frames.length === 1)
    assert.equal(a.mesh.peers().find(peer => peer.name === 'c')?.version, '1.0.0')
  })
})
