import assert from 'node:assert/strict'
import { giveOrder } from '../../../../node/kernel/management/control.ts'
import { hour, minute, second } from '../../../../node/limits.ts'
import { Listener } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'

/** An agent of a, in a backup of b. */
async function backedUpAtB() {
  const scene = await network('a', 'b', 'c')
  const { world, a, b } = scene
  const agent = a.launch(Listener)
  await a.order(agent, 'move', { peer: 'b' })
  a.tell(agent, 'before')
  await world.run(second)
  const backup = b.backUp()
  const restoreB = async () => {
    b.replaceDisk(backup)
    b.start()
    await world.run(minute)
  }
  return { ...scene, agent, restoreB }
}

describe('a peer that is restored from a backup', () => {
  it('resumes an agent that stayed', async () => {
    const { a, b, agent, restoreB } = await backedUpAtB()

    a.tell(agent, 'after')
    await restoreB()

    assert.ok(b.runs(agent))
    assert.deepEqual(b.stateOf(agent).heard, ['before', 'after'])
    assert.match(a.logOf(agent), /Resumed from a copy at b/)
  })

  it('never revives an agent that moved on', async () => {
    const { world, a, b, agent, restoreB } = await backedUpAtB()
    await a.order(agent, 'move', { peer: 'c' })

    await restoreB()

    assert.deepEqual(world.hostsOf(agent), ['c'])
    assert.equal(b.copyOf(agent), undefined)
  })

  it('never revives an agent that ended', async () => {
    const { a, b, agent, restoreB } = await backedUpAtB()
    await a.order(agent, 'kill')

    await restoreB()

    assert.equal(b.copyOf(agent), undefined)
  })

  it('never recovers an agent whose name has since passed to another', async () => {
    const { world, a } = await network('a', 'b', 'c')
    const agent = a.launch(Listener, undefined, { name: 'keeper' })
    await a.order(agent, 'move', { peer: 'b' })
    await world.run(second)
    const backup = a.backUp()
    await a.order(agent, 'kill')
    await world.run(second)
    a.launch(Listener, undefined, { name: 'keeper' })
    await world.run(second)
    for (const peer of ['b', 'a']) await a.order(agent, 'move', { peer })
    await world.run(second)
    a.replaceDisk(backup)
    a.start()
    await world.run(minute)

    const recovered = a.core.recovery.recover(agent).catch(error => error)
    await world.run(minute)

    assert.match((await recovered).message, /No copy of keeper@a/)
    assert.deepEqual(world.hostsOf(agent), [])
  })

  it('holds an agent for as long as a peer that may have it is away', async () => {
    const { world, a, b, c, agent, restoreB } = await backedUpAtB()
    world.network.isolate(a)
    await b.order(agent, 'move', { peer: 'c' })
    await world.run(second)
    c.crash()
    b.crash()
    world.network.heal()

    await restoreB()
    await world.run(hour)
    assert.deepEqual(world.hostsOf(agent), [])

    c.start()
    await world.run(minute)
    assert.deepEqual(world.hostsOf(agent), ['c'])
    assert.equal(b.copyOf(agent), undefined)
  })

  it('lets a sender settle a transfer whose verdict went down with the old disk', async () => {
    const { world, a, b, restoreB } = await backedUpAtB()
    const agent = a.launch(Listener)
    giveOrder(a.core, agent, { kind: 'move', peer: 'b' }).catch(() => {})
    await world.untilSent('endTransfer')

    await restoreB()

    assert.deepEqual(world.hostsOf(agent), ['b'])
    assert.equal(b.copyOf(agent).epoch, 1)
  })

  it('gives out no name twice, and its new mail is not taken for repeats', async () => {
    const { world, a, b, restoreB } = await backedUpAtB()
    const listener = a.launch(Listener)
    const forgotten = b.launch(Listener)
    b.tell(listener, 1)
    await world.run(second)

    await restoreB()
    b.tell(listener, 2)
    await world.run(second)

    assert.notEqual(b.launch(Listener), forgotten)
    assert.deepEqual(a.eventsOf(listener), [1, 2])
  })
})
