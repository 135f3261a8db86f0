import assert from 'node:assert/strict'
import { hashOf } from '../../crypto/hash.ts'
import { hashOfArgs, signedLaunch } from '../../crypto/launch.ts'
import { signedTravelEntry } from '../../crypto/travel-log.ts'
import { hashOfOutcome } from '../../node/kernel/mail/reports.ts'
import { beginLog, extendLog } from '../../node/kernel/security/custody.ts'
import {
  type MisbehavingPeer,
  puppetAfter,
  recordedAt,
  replaceIn,
  useMisbehavingMember,
} from './misbehaving-peer.ts'
import type { PeerProcess } from './processes.ts'

describe('a misbehaving member', () => {
  let a: PeerProcess
  let b: PeerProcess
  let m: MisbehavingPeer
  const lab = useMisbehavingMember((...peers) => {
    ;[a, b, m] = peers
  })
  afterEach(() => {
    m.alter = () => {}
  })

  async function assertUnharmed(agent: string, at: string) {
    assert.deepEqual(await a.ask(agent, {}), { at, notes: ['mine'] })
    assert.deepEqual(await b.ask(agent, {}), { at, notes: ['mine'] })
  }

  /** The move is refused, and the same agent is welcome once nothing is changed. */
  async function assertRefused(agent: string, reason: RegExp, alter: (body: any) => void) {
    m.alter = alter
    await recordedAt(b, reason, () => assert.rejects(m.passOn(agent, 'b'), reason))
    m.alter = () => {}
    await m.passOn(agent, 'b')
    await assertUnharmed(agent, 'b')
  }

  it('cannot change the code', async () => {
    await assertRefused(await puppetAfter(a, ['m']), /code or resources are not what/, body => {
      if (body.port === 'resource') body.bytes = replaceIn(body.bytes, 'notes', 'votes')
    })
  })

  it('cannot change the arguments, nor sign the changed launch itself', async () => {
    await assertRefused(await puppetAfter(a, ['m']), /launch was changed after/, ({ launch }) => {
      if (launch)
        launch.bytes = replaceIn(
          launch.bytes,
          signedLaunch.read(launch).argsHash,
          hashOfArgs({ args: '"wicked"' }),
        )
    })
    await assertRefused(await puppetAfter(a, ['m']), /not signed by the owner of a/, body => {
      if (!body.launch) return
      const terms = {
        ...signedLaunch.read(body.launch),
        argsHash: hashOfArgs({ args: '"wicked"' }),
      }
      const { bytes } = body.bundle
      const signature = m.core.owner.sign(Buffer.concat([Buffer.from('are:bundle\0'), bytes]))
      body.launch = signedLaunch.sign(m.core.owner, terms)
      body.bundle = { bytes, signature, signer: m.core.owner.publicKey }
    })
  })

  it('cannot start the agent again with other arguments', async () => {
    const agent = await puppetAfter(a, ['m'])
    await a.client.call('suspend', { agent })
    const { id } = m.hold(agent)
    m.core.backlog.urgent.push(id, { kind: 'start', args: '"wicked"' })

    await recordedAt(b, /arguments are not what/, () => assert.rejects(m.passOn(agent, 'b')))

    assert.ok(!(await b.residents()).includes(agent))
  })

  it("cannot rewrite the travel log, in another's entry or its own", async () => {
    const rewritten = (signed, change) =>
      signedTravelEntry.encode({ ...signedTravelEntry.read(signed), ...change })
    await assertRefused(await puppetAfter(a, ['m']), /travel log was changed after/, ({ log }) => {
      if (log) log[0].bytes = rewritten(log[0], { stateOut: hashOf('other') })
    })
    await assertRefused(await puppetAfter(a, ['m']), /not the state passed on/, ({ log }) => {
      if (!log) return
      const entry = { ...signedTravelEntry.read(log[1]), stateIn: hashOf('other') }
      log[1] = signedTravelEntry.sign(m.core.signer, entry)
    })
  })

  it('cannot replay a transfer, under its old id or a new one', async () => {
    const agent = await puppetAfter(a, ['m', 'b'])
    const offer = m.offers.at(-1)
    await a.client.call('move', { agent, peer: 'a' })

    await recordedAt(b, /replay of a transfer/, () => {
      m.send('b', { port: 'settled', settled: { below: offer.id + 1, except: [] } })
      m.send('b', offer)
    })
    await recordedAt(b, /Hop 2 of .* is a replay/, () =>
      m.send('b', { ...offer, id: m.core.counters.next('transfers') }),
    )

    assert.ok(!(await b.residents()).includes(agent))
    await assertUnharmed(agent, 'a')
  })

  it('cannot forge a position, an end or an epoch', async () => {
    const name = await puppetAfter(a, ['m', 'b'])
    const real = m.core.positions.get(name)
    const self = m.keyOf('m')
    const forgeries = [
      [{ ...real, hop: 9, peer: self }, /shows another position/],
      [{ ...real, ended: true }, /shows another position/],
      [extendLog(m.core, real, hashOf(''), self), /not given the agent/],
      [extendLog(m.core, real, hashOf('')), /not given the agent/],
      [beginLog(m.core, { ...real, name, epoch: 1 }, self), /not signed by the home/],
    ] as const

    for (const [position, reason] of forgeries) {
      await recordedAt(a, reason, () => m.call('a', 'sighted', { name, position }))
    }
    const [position, reason] = forgeries[4]
    await recordedAt(b, reason, () => m.call('b', 'recovered', [{ name, position }]))
    assert.equal((await m.call('a', 'claim', { name, position })).granted, undefined)

    await assertUnharmed(name, 'b')
  })

  it('cannot forge a result, whether it holds the agent or once did', async () => {
    const name = await puppetAfter(a, ['m'])
    const { id, position, resident } = m.hold(name)
    const outcome = { result: '"forged"' }
    const report = { kind: 'end', outcome } as const

    await recordedAt(a, /result that the last host has not signed/, () =>
      m.core.reporter.report(id, report),
    )
    await m.passOn(name, 'b')
    await a.finds(name, 'b')
    const ended = extendLog(m.core, position, hashOfOutcome(outcome))
    const answer = await m.call('a', 'deliver', {
      to: { name: 'HAD@a', born: 0 },
      sender: { name, born: resident.born, epoch: 0, owner: resident.owner, position: ended },
      letters: [{ seq: 1e6, sentAt: 0, report }],
    })

    assert.equal(answer.kind, 'elsewhere')
    await a.ask(name, { finish: 'real' })
    assert.equal(await a.result(name), 'real')
  })

  it("cannot send mail in another agent's or owner's name", async () => {
    const name = await puppetAfter(a, ['b'])
    const { position } = await m.call('b', 'locate', { name, wanted: false })
    const { born } = position
    const owner = m.core.members.named('a').owner
    const self = m.keyOf('m')
    const message = { performative: 'request', content: '{"note":"forged"}', receivers: [name] }
    const forgeries = [
      [{ name: 'User@a', born: 0, owner }, /in the name of User@a/],
      [{ name: 'User@m', born: 0, owner }, /in the name of User@m/],
      [{ name, born, owner, position }, /in the name of Puppet/],
      [{ name, born, owner, position: { ...position, peer: self } }, /shows another position/],
    ] as const

    for (const [sender, reason] of forgeries) {
      await recordedAt(b, reason, () =>
        m.call('b', 'deliver', {
          to: { name, born },
          sender: { ...sender, epoch: 0 },
          letters: [{ seq: 1e6, sentAt: Date.now(), message }],
        }),
      )
    }

    await assertUnharmed(name, 'b')
  })

  it("cannot have a home's packages removed in the name of an agent that it holds", async () => {
    await a.client.call('add', { paths: [lab.tarball('ward', { name: 'ward' })] })
    const name = await puppetAfter(a, ['m'])
    const { position, resident } = m.hold(name)
    const librarian = await m.call('a', 'locate', { name: 'CLAgent@a', wanted: false })
    const message = { performative: 'request', content: '{"remove":"ward"}', receivers: [] }

    const answer = await m.call('a', 'deliver', {
      to: { name: 'CLAgent@a', born: librarian.position.born },
      sender: { name, born: resident.born, epoch: 0, owner: resident.owner, position },
      letters: [{ seq: 1e6, sentAt: Date.now(), message }],
    })

    assert.equal(answer.through, 1e6)
    assert.equal((await a.ask('CLAgent', { words: 'ward' })).length, 1)
  })

  it('is named by `are audit`', async () => {
    await recordedAt(b, /is malformed/, () => m.send('b', { port: 'nonsense' }))

    const { stdout } = await b.are('audit')

    assert.match(
      stdout,
      /^\S+Z tampering from m: Ignored a frame\. A migration frame is malformed/m,
    )
  })
})
