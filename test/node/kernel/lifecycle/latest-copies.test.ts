import assert from 'node:assert/strict'
import { every } from '../../../../agents/sdk/index.ts'
import { hour, MiB, minute, second } from '../../../../node/limits.ts'
import { Listener, numbers, Sprinter } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'

class Busy extends Listener {
  start(ballastBytes = 0) {
    this.state = { heard: [], ballast: 'x'.repeat(ballastBytes) }
    every(this, 200, 'tick')
  }

  tick() {}
}

const newestAt = (home, agent) => home.core.checkpoints.list(agent).at(-1)

async function away(Agent, args?) {
  const scene = await network('a', 'b', 'c')
  const agent = scene.a.launch(Agent, args)
  await scene.a.order(agent, 'move', { peer: 'b' })
  return { ...scene, agent }
}

describe("the home's latest copy", () => {
  it('has the last state of a resting agent within seconds', async () => {
    const { world, a, b, agent } = await away(Listener)
    for (const number of numbers(20)) a.tell(agent, number)
    await world.run(4 * second)

    b.replaceDisk()
    await a.recover(agent)

    assert.deepEqual(a.stateOf(agent).heard, numbers(20))
  })

  it('is sent after a restart of the host, and once a home that was off is back', async () => {
    const { world, a, b, agent } = await away(Listener)
    await world.run(minute)
    a.crash()
    b.tell(agent, 'while the home was off')
    await world.run(100)
    b.restart()
    await world.run(minute)

    a.start()
    await world.run(4 * second)

    assert.equal(newestAt(a, agent).turns, b.copyOf(agent).counts.turns)
  })

  it('costs nothing more once it is there, and nothing for an agent at home', async () => {
    const { world, a, agent } = await away(Listener)
    const atHome = a.launch(Listener)
    await world.run(minute)
    const frames = world.frames.length

    await world.run(hour)

    assert.equal(world.frames.length, frames)
    const causes = [agent, atHome].map(one =>
      a.core.checkpoints.list(one).map(({ cause }) => cause),
    )
    assert.deepEqual(causes, [['launch', 'latest'], ['launch']])
  })

  for (const Agent of [Busy, Sprinter]) {
    it(`is recent but rare for an agent that never rests: ${Agent.name}`, async () => {
      const { world, a } = await network('a', 'b', 'c')
      world.pace = { ...world.pace, turnMs: () => 100 }
      const agent = a.launch(Agent)
      if (Agent === Busy) await a.order(agent, 'move', { peer: 'b' })

      await world.run(50 * second)

      const { id, takenAt } = newestAt(a, agent)
      assert.deepEqual([id, a.now() - takenAt < 16 * second], [3, true])
      assert.equal(a.core.checkpoints.list(agent).length, 2)
    })
  }

  it('is rarer for a large one', async () => {
    const { world, a, agent } = await away(Listener)
    a.tell(agent, 'x'.repeat(3 * MiB))
    await world.run(20 * second)
    const before = newestAt(a, agent).id

    for (const number of numbers(10)) {
      a.tell(agent, number)
      await world.run(3 * second)
    }

    assert.equal(newestAt(a, agent).id - before, 4)
  })
})
