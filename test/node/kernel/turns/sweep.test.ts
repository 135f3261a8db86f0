import assert from 'node:assert/strict'
import { type Message, RootAgent } from '../../../../agents/sdk/index.ts'
import { nameOf } from '../../../../node/kernel/persistence/resident.ts'
import { agentsDueBy } from '../../../../node/kernel/turns/sweep.ts'
import { hour, minute, second } from '../../../../node/limits.ts'
import { Listener, Tourist, Writer } from '../../../simulation/cast.ts'
import { network, type Peer } from '../../../simulation/scene.ts'

class Sleeper extends RootAgent {
  start() {
    this.after(hour, 'wake')
  }

  wake() {
    this.finish('woke')
  }
}

class Asker extends RootAgent {
  start(silent: string) {
    this.ask(silent, 'well?', 'heard', { timeoutMs: hour })
  }

  heard({ performative }: Message) {
    this.finish(performative)
  }
}

async function called({ core, world }: Peer, withinMs: number): Promise<Set<string>> {
  const names = new Set<string>()
  const collect = async () => {
    for await (const id of agentsDueBy(core, core.clock.now() + withinMs)) names.add(nameOf(id))
  }
  await world.awaiting(collect())
  return names
}

describe('a sweep', () => {
  it('passes over agents with nothing near, and wakes each in time after a restart', async () => {
    const { world, a } = await network('a')
    const silent = a.launch(Listener)
    const [sleeper, asker] = [a.launch(Sleeper), a.launch(Asker, silent)]
    const mortal = a.launch(Listener, undefined, { lifetimeMs: hour })
    await world.run(minute)
    assert.deepEqual(await called(a, minute), new Set())
    assert.deepEqual(await called(a, hour), new Set([sleeper, asker, mortal]))

    a.restart()
    await world.run(hour)
    assert.equal(await a.resultOf(sleeper, second), 'woke')
    assert.equal(await a.resultOf(asker, second), 'failure')
    await assert.rejects(a.resultOf(mortal, second), /expired/)
  })

  it('finds unread mail, unsent mail and a pending move', async () => {
    const { world, a, b } = await network('a', 'b')
    const [reader, far] = [a.launch(Listener), b.launch(Listener)]
    await world.run(second)
    await a.order(reader, 'suspend')
    world.network.cut(a, b)
    const writer = a.launch(Writer, [{ to: [reader, far], content: 'hello' }])
    const tourist = a.launch(Tourist, { route: ['b'] })
    await world.run(10 * second)
    assert.deepEqual(await called(a, 0), new Set([reader, writer, tourist]))
  })
})
