import assert from 'node:assert/strict'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { day, hour, minute, second } from '../../../../node/limits.ts'
import { network } from '../../../simulation/scene.ts'

class Alarm extends RootAgent {
  start(delayMs) {
    this.cancel(this.after(delayMs / 2, 'ring'))
    this.after(delayMs, 'ring')
  }

  ring() {
    this.emit(this.here.name)
  }
}

describe('a timer', () => {
  it('fires once across a restart, even if it fell due while the peer was off', async () => {
    const { world, a } = await network('a')
    const [early, late] = [a.launch(Alarm, 5 * second), a.launch(Alarm, minute)]
    await world.run(second)

    a.crash()
    await world.run(10 * second)
    a.start()
    await world.run(second)
    assert.deepEqual([a.eventsOf(early), a.eventsOf(late)], [['a'], []])

    a.restart()
    await world.run(hour)
    assert.deepEqual([a.eventsOf(early), a.eventsOf(late)], [['a'], ['a']])
  })

  it('fires once, and on time, after a move to a peer whose clock is wrong', async () => {
    const { world, a, b } = await network('a', 'b')
    b.skewMs = hour
    b.restart()
    await world.run(second)
    const agent = a.launch(Alarm, minute)
    await world.run(second)
    await a.order(agent, 'move', { peer: 'b' })

    await world.run(58 * second)
    assert.deepEqual(a.eventsOf(agent), [])
    await world.run(2 * second)
    assert.deepEqual(a.eventsOf(agent), ['b'])
    await world.run(hour)
    assert.deepEqual(a.eventsOf(agent), ['b'])
  })

  it('fires on time when it is days away', async () => {
    const { world, a } = await network('a')
    const agent = a.launch(Alarm, 3 * day)

    await world.run(3 * day - second)
    assert.deepEqual(a.eventsOf(agent), [])
    await world.run(2 * second)
    assert.deepEqual(a.eventsOf(agent), ['a'])
  })

  it('fires for an agent that always has mail, and moves at each message', async () => {
    class Restless extends RootAgent {
      start() {
        this.after(50, 'stop')
        this.onMessage()
      }

      onMessage() {
        this.send(this.name, { performative: 'inform' })
        this.go(this.here.name === 'a' ? 'b' : 'a', 'arrive')
      }

      arrive() {}

      stop() {
        this.finish('stopped')
      }
    }
    // One more turn at the start must not decide whether the timer is ever served.
    class Delayed extends Restless {
      start() {
        this.after(0, 'begin')
      }

      begin() {
        super.start()
      }
    }
    const { a } = await network('a', 'b')

    for (const Agent of [Restless, Delayed]) {
      assert.equal(await a.resultOf(a.launch(Agent), second), 'stopped')
    }
  })
})
