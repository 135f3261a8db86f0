import assert from 'node:assert/strict'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { listAgents } from '../../../../node/kernel/management/census.ts'
import { hour, minute, second } from '../../../../node/limits.ts'
import { Listener } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'

class Mortal extends RootAgent {
  onEnd(reason) {
    this.emit(`${reason} at ${this.here.name}`)
  }
}

class Child extends RootAgent {
  start() {
    this.finish(this.here.name)
  }
}

class Parent extends RootAgent {
  start(at) {
    this.emit(this.spawn('Child', undefined, { at }))
  }

  onMessage({ content }) {
    this.emit(content)
  }
}

describe('the end of an agent', () => {
  it('runs onEnd on a kill, wherever the agent is and even if it is suspended', async () => {
    const { a } = await network('a', 'b')
    const agent = a.launch(Mortal)
    await a.order(agent, 'move', { peer: 'b' })
    await a.order(agent, 'suspend')

    await a.order(agent, 'kill')

    await assert.rejects(a.resultOf(agent), /was killed/)
    assert.deepEqual(a.eventsOf(agent), ['killed at b'])
  })

  it('runs onEnd when its lifetime is over', async () => {
    const { world, a } = await network('a')
    const agent = a.launch(Mortal, undefined, { lifetimeMs: hour })
    await world.run(hour - second)
    assert.ok(a.runs(agent))

    await assert.rejects(a.resultOf(agent, 2 * second), /expired/)
    assert.deepEqual(a.eventsOf(agent), ['expired at a'])
  })
})

describe('an order', () => {
  it('suspends an agent, which can then be moved, and reads its mail once resumed', async () => {
    const { world, a, b } = await network('a', 'b')
    const agent = a.launch(Listener)
    await a.order(agent, 'suspend')
    a.tell(agent, 'wake up')
    await a.order(agent, 'move', { peer: 'b' })
    await world.run(minute)
    const [{ position, standing }] = await world.awaiting(listAgents(a.core))
    assert.deepEqual([position.peer, standing.life], [b.key, 'suspended'])
    assert.deepEqual(a.eventsOf(agent), [])

    await a.order(agent, 'resume')
    await world.run(second)

    assert.deepEqual(a.eventsOf(agent), ['wake up'])
  })

  it('is refused to a peer that neither owns nor hosts the agent', async () => {
    const { a, b } = await network('a', 'b')
    const agent = a.launch(Listener)

    await assert.rejects(b.order(agent, 'kill'), /belongs to another owner/)
    assert.ok(a.runs(agent))
  })
})

describe('a child', () => {
  it('starts at the peer that it was spawned for, and reports to the same home', async () => {
    const { a } = await network('a', 'b')

    const parent = a.launch(Parent, 'b', { exports: { Child } })

    assert.equal(await a.resultOf('Child1.1@a'), 'b')
    assert.deepEqual(a.eventsOf(parent), ['Child1.1@a'])
  })

  it('never starts elsewhere if that peer is away, and its parent is told', async () => {
    const { world, a, b } = await network('a', 'b')
    b.crash()

    const parent = a.launch(Parent, 'b', { exports: { Child } })

    await assert.rejects(a.resultOf('Child1.1@a'), /could not move to b/)
    await world.run(second)
    assert.equal(a.eventsOf(parent)[1].receiver, 'Child1.1@a')
  })
})

describe('a chosen name', () => {
  const name = 'keeper'

  it('is refused while its bearer lives, wherever that is', async () => {
    const { a } = await network('a', 'b')
    assert.equal(a.launch(Listener, undefined, { name }), 'keeper@a')
    await a.order('keeper@a', 'move', { peer: 'b' })

    assert.throws(() => a.launch(Listener, undefined, { name }), /already running/)
  })

  it('passes to a new agent, which gets the mail of those who knew the old one', async () => {
    const { world, a, c } = await network('a', 'b', 'c')
    const agent = a.launch(Listener, undefined, { name })
    await a.order(agent, 'move', { peer: 'b' })
    c.tell(agent, 'for the first')
    await world.run(second)
    await a.order(agent, 'kill')

    a.launch(Listener, undefined, { name })
    c.tell(agent, 'for the second')
    await world.run(second)

    assert.deepEqual(a.stateOf(agent).heard, ['for the second'])
    const events = a.core.dock.events.page(agent, 0, Infinity)
    assert.deepEqual(events, [{ id: 2, value: '"for the second"' }])
  })
})
