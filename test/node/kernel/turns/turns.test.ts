import assert from 'node:assert/strict'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { agentLimits, hour, second } from '../../../../node/limits.ts'
import { Listener } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'

const inspect = async (peer, agent) =>
  (await peer.order(agent, 'inspect', { evenIfFrozen: false })).inspection

describe('a turn that fails', () => {
  const unfit = {
    'a function': () => () => {},
    'a class instance': () => new URL('https://example.org'),
    'a getter': () => ({
      get size() {
        return 1
      },
    }),
  }
  for (const [what, make] of Object.entries(unfit)) {
    it(`names the field that holds ${what}, and keeps the last good state`, async () => {
      class Hoarder extends RootAgent<any> {
        start() {
          this.state = { cache: {} }
        }

        onMessage() {
          this.state.cache.lookup = make(this.state)
        }
      }
      const { world, a } = await network('a')
      const agent = a.launch(Hoarder)

      a.tell(agent, 'go on')
      await world.run(second)

      assert.match(a.core.dock.get(agent).failure, /cannot travel: state\.cache\.lookup/)
      assert.deepEqual(a.stateOf(agent), { cache: {} })
    })
  }

  it('changes nothing, tells onError, and can be retried', async () => {
    let isBroken = true
    class Fragile extends Listener {
      onMessage(message) {
        super.onMessage(message)
        if (isBroken && message.content === 'bad') throw new Error('Not now')
      }

      onError({ error, event }) {
        this.emit(`${error.message}: ${event.message.content}`)
      }
    }
    const { world, a } = await network('a')
    const agent = a.launch(Fragile)

    for (const content of ['bad', 'good']) a.tell(agent, content)
    await world.run(second)
    assert.deepEqual(a.eventsOf(agent), ['Not now: bad', 'good'])
    const [setAside] = (await inspect(a, agent)).setAside
    assert.deepEqual([setAside.method, setAside.data], ['onMessage', '"bad"'])

    isBroken = false
    assert.equal((await a.order(agent, 'retry')).events, 1)
    assert.deepEqual(a.stateOf(agent).heard, ['good', 'bad'])
    assert.deepEqual((await inspect(a, agent)).setAside, [])
  })

  it('tells the asker, also when the agent is killed before its onError', async () => {
    class Doomed extends RootAgent {
      start() {}

      onMessage() {
        throw new Error('Never')
      }
    }
    const { world, a } = await network('a')
    const agent = a.launch(Doomed)
    await world.run(second)

    const answers = a.tell(agent, 'well?')
    await world.until(() => a.core.scheduler.lifeOf(a.copyOf(agent)) === 'running')
    await a.order(agent, 'kill')
    await world.run(second)

    assert.deepEqual(
      answers.map(({ performative, content }) => [performative, content.arrived]),
      [['failure', 'yes']],
    )
  })

  it('does not loop when onError fails too', async () => {
    class Hopeless extends RootAgent {
      start() {
        throw new Error('First')
      }

      onError() {
        throw new Error('Second')
      }
    }
    const { world, a } = await network('a')
    const agent = a.launch(Hopeless)

    await world.run(hour)

    assert.equal(a.copyOf(agent).counts.turns, 2)
    assert.match(a.core.dock.get(agent).failure, /First/)
    assert.match(a.logOf(agent), /First[\s\S]*Second/)
  })

  it('has none of its effects if the last of them passes a limit', async () => {
    class Greedy extends RootAgent {
      start(to) {
        this.send(to, { performative: 'inform', content: 'too soon' })
        this.spawn('default')
        for (let left = 3; left > 0; left--) {
          this.after(hour, 'start', 'x'.repeat(agentLimits.timerBytes / 2))
        }
      }
    }
    const { world, a } = await network('a')
    const listener = a.launch(Listener)

    const agent = a.launch(Greedy, listener)
    await world.run(second)

    assert.match(a.core.dock.get(agent).failure, /may have at most/)
    assert.deepEqual(a.eventsOf(listener), [])
    assert.equal(a.core.residents.count, 2)
    assert.deepEqual((await inspect(a, agent)).timers, [])
  })

  it('is retried without the move, if it was the turn of onMoveFailed', async () => {
    let isBroken = true
    class Cautious extends RootAgent {
      start() {
        this.go('b', 'arrive', { timeoutMs: second })
      }

      arrive() {
        this.emit('arrived')
      }

      onMoveFailed() {
        if (isBroken) throw new Error('Not now')
        this.emit('stayed')
      }
    }
    const { world, a, b } = await network('a', 'b')
    b.crash()
    await world.run(second)
    const agent = a.launch(Cautious)
    await world.run(5 * second)

    isBroken = false
    b.start()
    await world.run(5 * second)
    await a.order(agent, 'retry')
    await world.run(5 * second)

    assert.deepEqual(a.eventsOf(agent), ['stayed'])
  })
})
