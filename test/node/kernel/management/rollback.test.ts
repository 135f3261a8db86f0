import assert from 'node:assert/strict'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { lastRollback } from '../../../../node/kernel/management/restoration.ts'
import { minute, second } from '../../../../node/limits.ts'
import { Listener } from '../../../simulation/cast.ts'
import { network, type Peer } from '../../../simulation/scene.ts'

/** Passes each message on to the agent that it was launched with. */
class Relay extends RootAgent<{ to: string }> {
  start(to: string) {
    this.state = { to }
  }

  onMessage({ performative, content }) {
    if (performative === 'failure') this.emit(content)
    else this.send(this.state.to, { performative: 'inform', content })
  }
}

const rollbacksAt = (peer: Peer) => peer.core.audit.list().filter(({ kind }) => kind === 'rollback')

function putBack(peer: Peer, copy) {
  peer.replaceDisk(copy)
  peer.start()
}

/** A copy of b's disk, with an agent of a on it. c is cut off from b, and sees nothing that follows. */
async function copiedAtB(Agent = Listener, args?) {
  const scene = await network('a', 'b', 'c', 'd')
  const { world, a, b, c } = scene
  const agent = a.launch(Agent, args)
  await a.order(agent, 'move', { peer: 'b' })
  await world.run(second)
  world.network.cut(b, c)
  await world.run(30 * second)
  const copy = b.copyDisk()
  /** b comes back among those that know no better. */
  const rollBackUnseen = async () => {
    b.replaceDisk(copy)
    world.network.isolate(b)
    world.network.mend(b, c)
    b.start()
    await world.run(second)
    assert.equal(lastRollback(b.core.store), undefined)
  }
  const meet = async () => {
    world.network.heal()
    await world.run(minute)
  }
  return { ...scene, agent, copy, rollBackUnseen, meet }
}

describe('a peer whose disk has gone back in time', () => {
  for (const when of ['stopped', 'running']) {
    it(`finds out, and has no mail dropped, if it was copied while ${when}`, async () => {
      const { world, a, b } = await network('a', 'b')
      const listener = a.launch(Listener)
      b.tell(listener, 0)
      await world.run(second)
      if (when === 'stopped') b.crash()
      const copy = b.copyDisk()
      b.start()
      await world.run(second)
      for (const number of [1, 2, 3]) b.tell(listener, number)
      await world.run(second)

      world.network.isolate(b)
      putBack(b, copy)
      await world.run(second)
      for (const number of [4, 5, 6, 7]) b.tell(listener, number)
      world.network.heal()
      await world.run(minute)

      assert.deepEqual(a.stateOf(listener).heard, [0, 1, 2, 3, 4, 5, 6, 7])
      for (const peer of [a, b]) {
        assert.deepEqual(
          rollbacksAt(peer).map(entry => entry.peer),
          ['b'],
        )
      }
    })
  }

  it('finds out although its process was resumed, with the same start and clock', async () => {
    const { world, a, b } = await network('a', 'b')
    const listener = a.launch(Listener)
    await world.run(second)
    const [copy, { start }, then] = [b.copyDisk(), b.core.history, b.now()]
    for (const number of [1, 2]) b.tell(listener, number)
    await world.run(second)

    world.network.isolate(b)
    b.skewMs = then - b.now() - 5 * second
    putBack(b, copy)
    Object.assign(b.core.history.present, { id: start, write: 1e6 })
    b.tell(listener, 3)
    await world.run(second)
    world.network.heal()
    await world.run(minute)

    assert.deepEqual(a.stateOf(listener).heard, [1, 2, 3])
    assert.ok(lastRollback(b.core.store))
  })

  it('is not what a power cut makes of it, at whatever moment', async () => {
    const { world, a, b } = await network('a', 'b')
    const listener = a.launch(Listener)

    for (let number = 0; number < 40; number++) {
      b.tell(listener, number)
      await world.run(number / 4)
      b.restart()
      await world.run(second)
    }

    assert.deepEqual([...rollbacksAt(a), ...rollbacksAt(b)], [])
  })

  it('is not what a member makes of it by showing a stamp of its own making', async () => {
    const { world, a, b } = await network('a', 'b')
    b.tell(a.launch(Listener), 1)
    await world.run(second)
    const stamp = Buffer.from(a.core.history.stampOf(b.key)!)
    stamp[0] = 1

    for (const shown of [stamp, Buffer.alloc(3), b.core.history.stampOf(a.key)])
      await world.awaiting(b.core.meetings.meet(a.key, shown))

    assert.equal(lastRollback(b.core.store), undefined)
  })

  it('goes on with an agent that stayed, with no word from its owner', async () => {
    const { world, a, b, agent, copy, meet } = await copiedAtB()
    a.tell(agent, 'lost with the disk')
    await world.run(second)

    putBack(b, copy)
    await meet()
    a.tell(agent, 'after')
    await world.run(second)

    assert.deepEqual(b.stateOf(agent).heard, ['after'])
    assert.deepEqual(a.eventsOf(agent), ['lost with the disk', 'after'])
  })

  it('has no mail dropped by a receiver that has moved to a member that knows no better', async () => {
    const { world, a, b, c, agent, rollBackUnseen } = await copiedAtB(Relay, 'ear@a')
    const ear = a.launch(Listener, undefined, { name: 'ear' })
    for (const number of [1, 2]) b.tell(agent, number)
    await world.run(second)
    await a.order(ear, 'move', { peer: 'c' })

    await rollBackUnseen()
    b.tell(agent, 3)
    await world.run(30 * second)

    assert.deepEqual(c.stateOf(ear).heard, [1, 2, 3])
  })

  it('returns the mail that an old copy had yet to read', async () => {
    const { world, a, b, agent, rollBackUnseen, meet } = await copiedAtB()
    await a.order(agent, 'move', { peer: 'd' })
    await rollBackUnseen()
    await b.order(agent, 'suspend')
    const answers = b.tell(agent, 'unread')
    await world.run(second)

    await meet()

    assert.deepEqual(world.hostsOf(agent), ['d'])
    assert.deepEqual(
      answers.map(({ content }) => content.arrived),
      ['unconfirmed'],
    )
  })

  for (const route of [['d'], ['d', 'a', 'd']]) {
    it(`is left with one copy if the old one has moved on too, after ${route.length} lost hops`, async () => {
      const { world, a, b, agent, rollBackUnseen, meet } = await copiedAtB()
      for (const peer of route) await a.order(agent, 'move', { peer })
      await rollBackUnseen()
      await b.order(agent, 'move', { peer: 'c' })

      await meet()
      for (const peer of world.machines as Peer[]) peer.tell(agent, peer.name)
      await world.run(minute)

      assert.equal(world.hostsOf(agent).length, 1)
      assert.deepEqual(a.eventsOf(agent).toSorted(), ['a', 'b', 'c', 'd'])
    })
  }

  it('is left with one copy of an agent of its own, whose moves it has forgotten', async () => {
    const { world, a, b, c } = await network('a', 'b', 'c')
    const agent = b.launch(Listener)
    world.network.isolate(c)
    await world.run(30 * second)
    const copy = b.copyDisk()
    await b.order(agent, 'move', { peer: 'a' })
    await world.run(second)
    world.network.cut(a, b)
    world.network.mend(b, c)
    putBack(b, copy)
    await world.run(second)
    await b.order(agent, 'move', { peer: 'c' })
    assert.deepEqual(world.hostsOf(agent), ['a', 'c'])

    world.network.heal()
    await world.run(minute)

    assert.equal(world.hostsOf(agent).length, 1)
  })

  it('leaves no member with a pointer to a copy that went down with the disk', async () => {
    const { world, a, b, c } = await network('a', 'b', 'c')
    const agent = b.launch(Listener)
    world.network.isolate(c)
    await world.run(30 * second)
    const copy = b.copyDisk()
    for (const peer of ['a', 'b']) await b.order(agent, 'move', { peer })
    await world.run(second)
    world.network.cut(a, b)
    world.network.mend(b, c)
    putBack(b, copy)
    await world.run(second)
    await b.order(agent, 'move', { peer: 'c' })
    world.network.heal()
    await world.run(minute)

    await b.recover(agent)
    a.tell(agent, 'found')
    await world.run(minute)

    assert.deepEqual([world.hostsOf(agent), b.eventsOf(agent)], [['b'], ['found']])
  })

  it('gives no new agent the name of a forgotten one, and learns of that one again', async () => {
    const { world, a, b, rollBackUnseen, meet } = await copiedAtB()
    const forgotten = b.launch(Listener)
    await b.order(forgotten, 'move', { peer: 'a' })

    await rollBackUnseen()
    const fresh = b.launch(Listener)
    await meet()

    assert.notEqual(fresh, forgotten)
    assert.deepEqual([world.hostsOf(forgotten), world.hostsOf(fresh)], [['a'], ['b']])
    assert.equal(b.core.positions.get(forgotten)?.peer, a.key)
  })
})

describe('a peer whose restore was rehearsed', () => {
  it('goes on with its own state, and its agents and mail leave as before', async () => {
    const { world, a, b } = await network('a', 'b')
    const [own, far] = [b.launch(Listener), a.launch(Listener)]
    await world.run(second)
    const backup = b.backUp()
    b.tell(own, 'after the backup')
    await world.run(second)
    b.crash()
    const real = b.copyDisk()
    putBack(b, backup)
    await world.run(8 * second)
    await b.order(b.launch(Listener), 'move', { peer: 'a' })
    b.tell(far, 'rehearsed')
    await world.run(second)

    putBack(b, real)
    await world.run(10 * second)
    const fresh = b.launch(Listener)
    for (const agent of [own, fresh]) await b.order(agent, 'move', { peer: 'a' })
    b.tell(far, 'real')
    await world.run(second)

    assert.deepEqual([world.hostsOf(own), world.hostsOf(fresh)], [['a'], ['a']])
    assert.deepEqual(a.stateOf(own).heard, ['after the backup'])
    assert.deepEqual(a.stateOf(far).heard, ['rehearsed', 'real'])
    assert.deepEqual(new Set(rollbacksAt(a).map(({ peer }) => peer)), new Set(['b']))
  })
})

describe('a restored home', () => {
  it('files the end of an agent whose outcome it has lost, and can run it again', async () => {
    const { world, a } = await network('a', 'b')
    const agent = a.launch(Listener)
    await a.order(agent, 'move', { peer: 'b' })
    await world.run(second)
    const backup = a.backUp()
    await a.order(agent, 'kill')
    await world.run(second)

    putBack(a, backup)

    await assert.rejects(a.resultOf(agent), /ended at b, and its outcome was lost/)
    await a.recover(agent)
    assert.deepEqual(world.hostsOf(agent), ['a'])
    assert.equal(a.core.dock.outcomes.get(agent), undefined)
  })
})
