import assert from 'node:assert/strict'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { evacuate } from '../../../../node/kernel/management/evacuation.ts'
import { second } from '../../../../node/limits.ts'
import { Listener, Sprinter, Tourist } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'

async function guestAtB(home) {
  const agent = home.launch(Listener)
  await home.order(agent, 'move', { peer: 'b' })
  return agent
}

describe('an evacuation', () => {
  it('sends each guest home, or elsewhere if its home is off, and lets no one in', async () => {
    const { world, a, b, c } = await network('a', 'b', 'c')
    const [fromA, fromC, own] = [await guestAtB(a), await guestAtB(c), b.launch(Listener)]
    c.crash()
    await world.run(second)

    assert.deepEqual(await world.awaiting(evacuate(b.core)), { moved: 2, stayed: [] })

    assert.deepEqual([fromA, fromC, own].flatMap(world.hostsOf, world), ['a', 'a', 'b'])
    const [reason] = await a.resultOf(a.launch(Tourist, { route: ['b'] }))
    assert.match(reason, /b refused the agent\. It is shutting down/)
  })

  it('is not held up by a guest that was about to leave anyway', async () => {
    const { world, a, b } = await network('a', 'b', 'c')
    const agent = a.launch(Sprinter)
    await world.until(() => b.runs(agent))

    const { stayed } = await world.awaiting(evacuate(b.core), second)

    assert.deepEqual(stayed, [])
    assert.equal(b.copyOf(agent), undefined)
  })

  it('names the guests that have nowhere to go, and takes arrivals again', async () => {
    const { world, a, b } = await network('a', 'b')
    const agent = await guestAtB(a)
    a.crash()
    await world.run(second)

    const { stayed } = await world.awaiting(evacuate(b.core))

    assert.deepEqual(stayed, [{ agent, reason: 'No other peer is connected.' }])
    a.start()
    assert.deepEqual(await a.resultOf(a.launch(Tourist, { route: ['b'] })), ['b'])
  })

  it('lets a child start at the peer that it was spawned for', async () => {
    class Child extends RootAgent {
      start() {
        this.finish(this.here.name)
      }
    }
    class Parent extends RootAgent {
      start() {
        this.go('b', 'beget')
      }

      beget() {
        this.finish(this.spawn('Child', undefined, { at: 'c' }))
      }
    }
    const { world, a, b, c } = await network('a', 'b', 'c')
    c.crash()
    await world.run(second)
    const child = await a.resultOf(a.launch(Parent, undefined, { exports: { Child } }))
    await assert.rejects(b.order(child, 'move', { peer: 'a' }), /has not started yet/)

    const evacuation = evacuate(b.core)
    await world.run(second)
    c.start()

    assert.deepEqual((await world.awaiting(evacuation)).stayed, [])
    assert.equal(await a.resultOf(child), 'c')
  })
})
