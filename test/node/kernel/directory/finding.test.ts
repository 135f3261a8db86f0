import assert from 'node:assert/strict'

import { listAgents } from '../../../../node/kernel/management/census.ts'
import { look } from '../../../../node/kernel/management/control.ts'
import { hour, minute, second } from '../../../../node/limits.ts'
import { Listener, numbers, Sprinter, Tourist } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'

describe('finding an agent', () => {
  it('follows a stale position to the agent, with the home off and no peer tried twice', async () => {
    const { world, a, b, c, d, e } = await network('a', 'b', 'c', 'd', 'e')
    const agent = a.launch(Listener)
    await a.order(agent, 'move', { peer: 'b' })
    e.tell(agent, 'first')
    await world.run(second)
    a.crash()
    await b.order(agent, 'move', { peer: 'c' })
    await c.order(agent, 'move', { peer: 'd' })
    world.frames.length = 0

    e.tell(agent, 'second')
    await world.run(second)

    assert.deepEqual(d.stateOf(agent).heard, ['first', 'second'])
    const tried = world.sent('deliver').filter(frame => frame.from === e)
    assert.deepEqual(
      tried.map(frame => frame.to.name),
      ['b', 'c', 'd'],
    )
  })

  it('gets mail to an agent that never stays', async () => {
    const { world, a, c } = await network('a', 'b', 'c', 'd')
    const agent = a.launch(Sprinter)

    for (const number of numbers(5)) {
      await world.run(37)
      c.tell(agent, number)
    }
    await world.until(() => a.eventsOf(agent).length === 5, second)

    assert.deepEqual(a.eventsOf(agent), numbers(5))
  })

  it('gets a kill to an agent that never stays', async () => {
    const { world, a } = await network('a', 'b', 'c', 'd')
    const agent = a.launch(Sprinter)
    await world.run(100)

    await a.order(agent, 'kill')

    await assert.rejects(a.resultOf(agent, second), /was killed/)
    assert.deepEqual(world.hostsOf(agent), [])
  })

  it('tells an agent that does not exist from one that is out of reach', async () => {
    const { world, a, b } = await network('a', 'b')
    const agent = a.launch(Listener)
    await a.order(agent, 'move', { peer: 'b' })
    b.crash()

    await assert.rejects(a.order('Nobody1@a', 'kill'), /There is no agent Nobody1@a/)
    await assert.rejects(a.order(agent, 'kill'), /was last at b, which is not connected/)
    assert.equal((await world.awaiting(look(a.core, 'Nobody1@b', 'where'))).kind, 'blocked')
  })
})

describe('an agent whose home is off', () => {
  it('keeps travelling, and its result and its trail are there when the home returns', async () => {
    const { world, a, b, c } = await network('a', 'b', 'c')
    const agent = a.launch(Tourist, { route: ['b', 'c', 'b', 'c'] })
    await world.until(() => b.runs(agent))
    a.crash()

    await world.until(() => c.copyOf(agent)?.ended, minute)
    await world.run(hour)
    a.start()

    assert.deepEqual(await a.resultOf(agent), ['b', 'c', 'b', 'c'])
    await world.run(second)
    const trail = a.core.dock.trails.list(agent)
    assert.deepEqual(
      trail.map(({ entry }) => `${entry.kind} ${a.core.nameOf(entry.next)}`),
      ['begin a', 'move b', 'move c', 'move b', 'move c', 'end c'],
    )
    assert.deepEqual(a.core.dock.trails.verify(agent), [])
    assert.equal(c.copyOf(agent), undefined)
  })

  it('lists an agent at its new peer if it leaves while the list is being made', async () => {
    const { world, a, b } = await network('a', 'b')
    const agent = a.launch(Listener)
    const scanned = a.copyOf(agent)!
    a.core.residents.all = async function* () {
      yield scanned
    }
    await a.order(agent, 'move', { peer: 'b' })

    const [listed] = await world.awaiting(listAgents(a.core))

    assert.deepEqual([listed.name, listed.position.peer], [agent, b.key])
  })
})
