import assert from 'node:assert/strict'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { signedLaunch } from '../../../../crypto/launch.ts'
import { idOf } from '../../../../node/kernel/persistence/resident.ts'
import { day, hour, second } from '../../../../node/limits.ts'
import { Listener } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'

class Reminder extends RootAgent {
  start() {
    this.after(45 * day, 'ring')
  }

  ring() {
    this.emit('due')
  }

  onMessage() {}
}

async function passDays({ world, a, b }, days: number) {
  for (const peer of [a, b]) peer.sleep(days * day)
  await world.run(hour)
}

describe("an agent's lifetime", () => {
  it('waits for a timer of 45 days, and then for 30 idle ones', async () => {
    const scene = await network('a', 'b')
    const { world, a } = scene
    const agent = a.launch(Reminder)
    await a.order(agent, 'move', { peer: 'b' })
    await world.run(second)

    await passDays(scene, 31)
    await passDays(scene, 14)
    assert.deepEqual(a.eventsOf(agent), ['due'])
    await passDays(scene, 29)
    assert.deepEqual(world.hostsOf(agent), ['b'])
    await passDays(scene, 1)
    await assert.rejects(a.resultOf(agent, second), /expired/)
  })

  it('waits for mail that a suspended agent has yet to read', async () => {
    const scene = await network('a', 'b')
    const { world, a } = scene
    const agent = a.launch(Listener)
    await a.order(agent, 'suspend')
    a.tell(agent, 'kept')
    await world.run(second)

    await passDays(scene, 31)
    await a.order(agent, 'resume')
    await world.run(second)
    assert.deepEqual(a.eventsOf(agent), ['kept'])
  })

  it('waits for nothing if the owner gave it', async () => {
    const scene = await network('a', 'b')
    const agent = scene.a.launch(Reminder, undefined, { lifetimeMs: 30 * day })
    await scene.world.run(second)

    await passDays(scene, 30)
    await assert.rejects(scene.a.resultOf(agent, second), /expired/)
  })

  it('is not prolonged by a host that says more is left', async () => {
    const { world, a, b } = await network('a', 'b')
    const agent = a.launch(Reminder, undefined, { lifetimeMs: 2 * hour })
    await a.order(agent, 'move', { peer: 'b' })
    await world.run(hour)
    const copy = b.copyOf(agent)
    b.core.residents.patch(idOf(copy), { expiry: { ...copy.expiry, at: copy.expiry.at + day } })
    await a.order(agent, 'move', { peer: 'a' })

    await assert.rejects(a.resultOf(agent, hour + second), /expired/)
  })

  it('is read from the dates of a launch that an earlier release signed', async () => {
    const scene = await network('a', 'b')
    const { world, a } = scene
    const [usual, given] = [a.launch(Reminder), a.launch(Reminder, {}, { lifetimeMs: 40 * day })]
    await world.run(second)
    for (const agent of [usual, given]) {
      const { residents, owner } = a.core
      const id = idOf(a.copyOf(agent))
      const { lifetime: _, ...terms } = signedLaunch.read(residents.launches.require(id))
      residents.launches.put(id, signedLaunch.sign(owner, terms))
      residents.patch(id, { expiry: undefined })
    }
    await a.order(given, 'move', { peer: 'b' })

    await passDays(scene, 39)
    assert.deepEqual([world.hostsOf(usual), world.hostsOf(given)], [['a'], ['b']])
    await passDays(scene, 2)
    assert.deepEqual([world.hostsOf(usual), world.hostsOf(given)], [['a'], []])
  })
})
