import assert from 'node:assert/strict'
import { z } from 'zod'
import { every, fail, RootAgent } from '../../../../agents/sdk/index.ts'
import { listAgents } from '../../../../node/kernel/management/census.ts'
import { defineMethod } from '../../../../node/kernel/turns/services.ts'
import { hour, minute, second } from '../../../../node/limits.ts'
import { Listener } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'

async function lifeOf(home, agent) {
  const listed = await home.world.awaiting(listAgents(home.core))
  return listed.find(({ name }) => name === agent).standing.life
}

describe('every', () => {
  class Ticker extends RootAgent<{ id: number }> {
    start() {
      this.state.id = every(this, 10 * second, 'tick')
    }

    tick() {
      this.emit(this.here.name)
      if (this.here.name === 'bad') throw new Error('A stumble')
    }

    onMessage({ content }) {
      if (content === 'stop') this.cancel(this.state.id)
      else this.start()
    }
  }

  it('goes on after failed turns and moves, until it is cancelled', async () => {
    const { world, a } = await network('a', 'bad')
    const agent = a.launch(Ticker)
    await world.run(15 * second)
    await a.order(agent, 'move', { peer: 'bad' })
    await world.run(20 * second)
    await a.order(agent, 'move', { peer: 'a' })
    await world.run(20 * second)

    a.tell(agent, 'stop')
    await world.run(minute)

    assert.deepEqual(a.eventsOf(agent), ['a', 'a', 'a'])
    assert.equal(a.logOf(agent).match(/A stumble/g).length, 2)
    assert.deepEqual(a.disk.keysIn('repeating-timer'), [])
  })

  it('has one timer for a method, however often and wherever it is set', async () => {
    const { world, a } = await network('a', 'b')
    const agent = a.launch(Ticker)
    await a.order(agent, 'move', { peer: 'b' })
    for (const _ of [1, 2, 3]) a.tell(agent, 'again')

    await world.run(35 * second)

    assert.deepEqual(a.eventsOf(agent), ['b', 'b', 'b'])
  })

  it('fires once for all the times that it missed', async () => {
    const { world, a } = await network('a')
    const agent = a.launch(Ticker)
    await world.run(second)
    a.crash()
    await world.run(hour)

    a.start()
    await world.run(5 * second)

    assert.deepEqual(a.eventsOf(agent), ['a'])
  })
})

describe('fail', () => {
  it('ends the agent with the error, and keeps what the turn did', async () => {
    class Quitter extends RootAgent {
      start() {
        this.emit('last words')
        fail(this, new RangeError('too far', { cause: new Error('no fuel') }))
      }
    }
    const { a } = await network('a')
    const agent = a.launch(Quitter)

    await assert.rejects(a.resultOf(agent), /RangeError: too far\n.*Caused by Error: no fuel/)
    assert.deepEqual(a.eventsOf(agent), ['last words'])
  })
})

describe('an agent with nothing left to wake it', () => {
  let isBroken = true
  class Chain extends Listener {
    start() {
      super.start()
      this.after(second, 'tick')
    }

    tick() {
      this.after(second, 'tick')
      if (isBroken) throw new Error('A stumble')
    }
  }

  it('shows as failed after a failure, and its owner is told, until a retry mends it', async () => {
    const { world, a } = await network('a', 'b')
    const agent = a.launch(Chain)
    await a.order(agent, 'move', { peer: 'b' })
    await world.run(minute)
    assert.equal(await lifeOf(a, agent), 'failed')
    assert.match(a.core.notices.read({ all: false }).notices[0].text, /failed: Error: A stumble/)

    isBroken = false
    await a.order(agent, 'retry')

    assert.notEqual(await lifeOf(a, agent), 'failed')
    assert.equal(a.core.dock.get(agent).failure, undefined)
  })

  it('shows as failed though onError has heard of it, if it takes no mail', async () => {
    class Shrugger extends RootAgent {
      start() {
        throw new Error('A stumble')
      }

      onError() {}
    }
    const { world, a } = await network('a')
    const agent = a.launch(Shrugger)

    await world.run(second)

    assert.equal(await lifeOf(a, agent), 'failed')
    assert.match(a.core.dock.get(agent).failure, /A stumble/)
  })

  it('still shows as failed once it is recovered', async () => {
    class Latecomer extends RootAgent {
      start() {
        this.go('b', 'arrive')
      }

      arrive() {
        throw new Error('A stumble')
      }
    }
    const { world, a, b } = await network('a', 'b')
    const agent = a.launch(Latecomer)
    await world.run(minute)
    b.crash()

    await a.recover(agent)
    await world.run(second)

    assert.equal(await lifeOf(a, agent), 'failed')
    assert.match(a.core.dock.get(agent).failure, /A stumble/)
  })

  it('has its home know that it is idle, unless mail can wake it', async () => {
    class Returner extends RootAgent {
      start() {
        return 42
      }
    }
    const { world, a } = await network('a')
    const [deaf, listener] = [a.launch(Returner), a.launch(Listener)]

    await world.run(second)

    assert.equal(await lifeOf(a, deaf), 'idle')
    assert.match(a.core.dock.get(deaf).failure, /is idle, with nothing left to wake it/)
    assert.equal(a.core.dock.get(listener).failure, undefined)
    await a.upgrade(deaf, Listener)
    await world.run(second)
    assert.equal(a.core.dock.get(deaf).failure, undefined)
  })
})

describe('a turn that starts a job and ends its agent', () => {
  it('is refused, since the job would never run', async () => {
    class Hasty extends RootAgent {
      async start() {
        await this.use('slow').work('done')
        this.finish('too soon')
      }
    }
    const { world, a } = await network('a')
    const run = async () => {}
    a.provide('slow', {
      work: defineMethod({ kind: 'job', level: 'guest', args: z.tuple([]), run }),
    })
    const agent = a.launch(Hasty)

    await world.run(second)

    assert.equal(a.core.dock.outcomes.has(agent), false)
    assert.match(a.core.dock.get(agent).failure, /slow.work is a job, and would never run.*"done"/)
  })
})
