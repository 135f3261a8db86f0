import assert from 'node:assert/strict'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { hashOf } from '../../../../crypto/hash.ts'
import { signedLaunch } from '../../../../crypto/launch.ts'
import { pack } from '../../../../crypto/packing.ts'
import { signedTravelEntry } from '../../../../crypto/travel-log.ts'
import { sendCheckpoint } from '../../../../node/kernel/lifecycle/checkpointing.ts'
import { idOf, newTraveller } from '../../../../node/kernel/persistence/resident.ts'
import {
  beginLog,
  branchLog,
  extendLog,
  lastOf,
  openLog,
} from '../../../../node/kernel/security/custody.ts'
import { minute, retentionLimits, second } from '../../../../node/limits.ts'
import { Listener, numbers, Tourist, Writer } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'

const state = hashOf('state')

describe('a position', () => {
  let scene
  before(async () => {
    const { a, b, c } = await network('a', 'b', 'c')
    const atA = beginLog(a.core, { name: 'X7@a', born: 7, epoch: 0, hop: 0 }, a.key)
    const atB = extendLog(a.core, atA, state, b.key)
    scene = { a, b, c, atA, atB, open: log => openLog(a.core.members, log) }
  })

  it('is proven at each step of an honest life, for children and grandchildren too', () => {
    const { b, c, atA, atB, open } = scene
    const child = branchLog(b.core, atB, 'Y7.1@a')
    const childAtC = extendLog(b.core, child, state, c.key)
    const lives = {
      'X7@a': [atA, atB, extendLog(b.core, atB, state)],
      'Y7.1@a': [child, childAtC, extendLog(c.core, childAtC, state)],
      'Z7.1.1@a': [child, childAtC].map((at, hop) => branchLog([b, c][hop].core, at, 'Z7.1.1@a')),
    }

    for (const [name, positions] of Object.entries(lives)) {
      for (const position of positions) assert.deepEqual(open(position.log), { name, position })
    }
  })

  it('cannot be made up by a peer that was never given the agent', () => {
    const { a, c, atA, atB, open } = scene
    const begun = beginLog(c.core, { ...atA, name: 'X7@a' }, c.key)
    const moved = extendLog(c.core, begun, state, a.key)
    const toItself = extendLog(c.core, begun, state, c.key)
    const forgeries = [
      [begun.log, /not signed by the home/],
      [moved.log.slice(1), /one peer alone/],
      [extendLog(c.core, toItself, state, a.key).log, /one peer alone/],
      [extendLog(c.core, atB, state, a.key).log, /not given the agent/],
      [branchLog(c.core, { ...atB, peer: c.key }, 'Y7.1@a').log, /no parent/],
      [[], /is missing/],
    ] as const

    for (const [log, message] of forgeries) {
      assert.throws(() => open(log), { name: 'Rejection', message })
    }
  })

  it("gives a host no new epoch, no skipped hop, and no one but the agent's family", () => {
    const { b, c, atB, open } = scene
    const { entry } = lastOf(extendLog(b.core, atB, state, c.key))
    const signed = change => [
      atB.log[1],
      signedTravelEntry.sign(b.core.signer, { ...entry, ...change }),
    ]
    const begun = { kind: 'begin', next: b.key, hop: 0 }

    const changes = [{ epoch: 1 }, { hop: 9 }, { born: 8 }, { name: 'X8@a' }]
    const names = ['X7@a', 'Y8.1@a', 'Y17.1@a', 'Y7.1@c']
    for (const change of [...changes, ...names.map(name => ({ ...begun, name }))]) {
      assert.throws(() => open(signed(change)), /forged/, JSON.stringify(change))
    }
    assert.throws(() => open(signed({ ...begun, name: 'Y7.1@a', epoch: 1 })), /forged/)
  })
})

describe('an honest journey', () => {
  const { traceEntries } = retentionLimits
  after(() => Object.assign(retentionLimits, { traceEntries }))

  it('verifies, with a log that grows neither on the way nor at home', async () => {
    retentionLimits.traceEntries = 10
    const { world, a, b, c } = await network('a', 'b', 'c')
    const route = numbers(30).map(hop => 'abc'[hop % 3])

    const agent = a.launch(Tourist, { route })
    await a.resultOf(agent)
    await world.run(second)

    const sizes = world.sent('requestToSend').map(frame => pack(frame.content.body.log).length)
    assert.equal(new Set(sizes.slice(2)).size, 1)
    assert.equal(a.core.dock.trails.list(agent).length, 10)
    assert.deepEqual(a.core.dock.trails.verify(agent), [])
    assert.deepEqual(
      [a, b, c].flatMap(peer => peer.core.audit.list()),
      [],
    )
  })

  it('verifies after a refused move and a recovery', async () => {
    const { world, a, b, c } = await network('a', 'b', 'c')
    c.core.arrivals.closedBecause = 'Closed.'
    const agent = a.launch(Listener)
    await assert.rejects(a.order(agent, 'move', { peer: 'c' }), /Closed/)
    await a.order(agent, 'move', { peer: 'b' })

    await a.recover(agent, 0)
    await a.order(agent, 'move', { peer: 'b' })
    await world.run(second)

    assert.equal(b.copyOf(agent).epoch, 1)
    assert.deepEqual(a.core.dock.trails.verify(agent), [])
  })
})

describe('a changed peer', () => {
  /** A suspended agent of `a` at the changed peer `m`. */
  async function hostedAtM() {
    const scene = await network('a', 'b', 'm')
    const { world, a, m } = scene
    const agent = a.launch(Listener)
    await a.order(agent, 'move', { peer: 'm' })
    await world.run(second)
    await a.order(agent, 'suspend')
    return { ...scene, agent, id: idOf(m.copyOf(agent)) }
  }

  const letter = (seq, fields = {}) => ({
    seq,
    sentAt: 0,
    message: { performative: 'inform', content: '1', receivers: [], ...fields },
  })

  /** Returns the answer's frame. */
  async function call(from, to, name, body) {
    to.listener.frame(from.key, 'calls', pack({ version: 1, kind: 'call', id: 1, name, body }))
    await from.world.run(second)
    return from.world.frames.findLast(frame => frame.content.id === 1).content
  }

  const fromDesk = (m, name) => ({ name, born: 0, epoch: 0, owner: m.member.owner })

  it("cannot pass its agent off as a desk, whose mail bears the host's owner", async () => {
    const { world, b, m } = await network('b', 'm')
    const to = b.launch(Listener)
    const model = m.copyOf(m.launch(Writer, []))
    const identity = { name: 'User@m', born: 9, processId: '9', exportName: 'default' }
    const terms = signedLaunch.read(m.core.residents.launches.require(idOf(model)))
    const traveller = { ...newTraveller(identity, m.now()), detour: 'b' }
    const launch = signedLaunch.sign(m.core.owner, { ...terms, ...identity })
    m.core.courier.dispatch = () => {}

    m.core.lifecycle.admit(traveller, launch, beginLog(m.core, traveller, m.key))
    m.core.outboxes.push(idOf(identity), to, letter(1))
    await world.run(second)

    assert.deepEqual(b.eventsOf(to), [])
    assert.match(b.core.audit.list()[0].reason, /User@m is part of a peer/)
  })

  const luggage = {
    'letters out of order': (m, id) => {
      m.core.courier.dispatch = () => {}
      for (const seq of [50, 30]) m.core.outboxes.push(id, 'User@b', letter(seq))
    },
    'too many timers': m => {
      const timer = { dueAt: 0, method: 'm', data: '1' }
      m.core.timers.pack = () => numbers(10_001).map(id => ({ ...timer, id }))
    },
    'a count that cannot grow': (m, id) => {
      const { counts } = m.core.residents.require(id)
      m.core.residents.patch(id, { counts: { ...counts, turns: Number.MAX_SAFE_INTEGER } })
    },
  }
  for (const [what, smuggle] of Object.entries(luggage)) {
    it(`cannot hand over an agent with ${what}`, async () => {
      const { b, m, agent, id } = await hostedAtM()
      smuggle(m, id)

      await assert.rejects(m.order(agent, 'move', { peer: 'b' }), /data is malformed/)

      assert.deepEqual([b.copyOf(agent), b.core.audit.list()[0].kind], [undefined, 'tampering'])
    })
  }

  it('cannot answer a question that was put to someone else', async () => {
    class Asker extends RootAgent {
      start(to) {
        this.ask(to, 'Is it safe?', 'answered', { timeoutMs: minute })
      }

      answered({ performative }) {
        this.finish(performative)
      }
    }
    const { world, a, b, m } = await network('a', 'b', 'm')
    const silent = b.launch(Listener)
    const name = a.launch(Asker, silent)
    await world.run(second)

    await call(m, a, 'deliver', {
      to: { name, born: 1 },
      sender: fromDesk(m, 'HAD@m'),
      letters: [letter(1, { about: silent, inReplyTo: 'are-ask-1.0.1' })],
    })

    assert.equal(await a.resultOf(name), 'failure')
  })

  it('cannot make an agent send a reply that no peer would take', async () => {
    const { b, m } = await network('b', 'm')
    const to = { name: b.launch(Listener), born: 1 }

    for (const fields of [{ replyTo: '!@b' }, { replyWith: 'x'.repeat(2000) }]) {
      const letters = [letter(1, fields)]
      const answer = await call(m, b, 'deliver', { to, sender: fromDesk(m, 'User@m'), letters })
      assert.match(answer.message, /is malformed at letters/)
    }
  })

  it('pays for its mail even if it says that the sender is at the receiver', async () => {
    const { b, m } = await network('b', 'm')
    const name = b.launch(Listener)
    const sender = { ...fromDesk(m, 'User@m'), position: b.core.positions.get(name) }

    await call(m, b, 'deliver', { to: { name, born: 1 }, sender, letters: [letter(1)] })

    assert.equal(b.core.credits.statement(m.member.owner).spent.mail, 0.02)
  })

  it('cannot thaw a held copy of its agent with a false grant', async () => {
    const { world, b, m } = await network('b', 'm')
    const agent = m.launch(Listener)
    await m.order(agent, 'move', { peer: 'b' })
    await world.run(second)
    m.core.dock.grantEpoch = () => 0

    b.core.lifecycle.tell(idOf(b.copyOf(agent)), { kind: 'doubted', since: b.now() })
    await world.run(second)

    const [{ kind, peer, reason }] = b.core.audit.list()
    assert.deepEqual([world.hostsOf(agent), kind, peer], [[], 'tampering', 'm'])
    assert.match(reason, /has not granted it a new epoch/)
  })

  it("cannot push an agent's launch out of its checkpoints", async () => {
    const { world, a, m, agent, id } = await hostedAtM()

    for (const _ of numbers(retentionLimits.checkpoints)) sendCheckpoint(m.core, id, 'launch')
    await world.run(second)

    assert.deepEqual(
      a.core.checkpoints.list(agent).map(({ peer }) => peer),
      ['a'],
    )
  })

  it("cannot fill the home's disk with a checkpoint that never ends", async () => {
    const { world, a, m, agent, id } = await hostedAtM()
    const label = { ...a.core.checkpoints.list(agent)[0], cause: 'periodic' } as const

    m.core.reporter.report(id, { kind: 'checkpoint', label, part: 0, parts: 1e9, bytes: pack(1) })
    await world.run(second)

    assert.match(a.core.audit.list()[0]?.reason, /larger than any agent/)
  })
})
