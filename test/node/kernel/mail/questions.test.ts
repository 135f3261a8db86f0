import assert from 'node:assert/strict'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { minute, second } from '../../../../node/limits.ts'
import { Listener } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'

class Asker extends RootAgent {
  start(to) {
    this.ask(to, 'where are you?', 'answered', { timeoutMs: 5 * second })
  }

  answered({ content }) {
    this.emit(content)
  }

  onMessage({ content }) {
    this.emit(`late: ${content}`)
  }
}

class Oracle extends RootAgent {
  onMessage(message) {
    this.reply(message, { performative: 'inform', content: this.here.name })
  }
}

describe('an ask', () => {
  it('has all its answers by the deadline, with the silent receiver named', async () => {
    const { world, a, b, c } = await network('a', 'b', 'c')
    const silent = c.launch(Listener)
    const asker = a.launch(Asker, [b.launch(Oracle), silent, c.launch(Oracle)])

    await world.run(4.9 * second)
    assert.deepEqual(a.eventsOf(asker).sort(), ['b', 'c'])

    await world.run(0.2 * second)
    assert.deepEqual(a.eventsOf(asker).slice(2), [
      { reason: `${silent} did not answer within 5000 ms.`, receiver: silent, arrived: 'yes' },
    ])
  })

  it('fails once, as not arrived, if the receiver was never reached', async () => {
    const { world, a, b } = await network('a', 'b')
    const oracle = b.launch(Oracle)
    b.crash()
    await world.run(second)

    const asker = a.launch(Asker, oracle)
    await world.run(minute)

    assert.deepEqual(
      a.eventsOf(asker).map(({ arrived }) => arrived),
      ['no'],
    )
  })

  it('keeps its deadline across a move, and hands a late answer to onMessage', async () => {
    const { world, a, b } = await network('a', 'b', 'c')
    const oracle = b.launch(Oracle)
    await b.order(oracle, 'suspend')
    const asker = a.launch(Asker, oracle)
    await world.run(second)
    await a.order(asker, 'move', { peer: 'c' })
    await world.run(5 * second)

    await b.order(oracle, 'resume')
    await world.run(second)

    const [failure, ...rest] = a.eventsOf(asker)
    assert.match(failure.reason, /did not answer/)
    assert.deepEqual(rest, ['late: b'])
  })

  it('is answered at once for a receiver that throws or has no onMessage', async () => {
    class Deaf extends RootAgent {}
    class Grump extends RootAgent {
      onMessage() {
        throw new Error('Go away')
      }
    }
    const { world, a, b } = await network('a', 'b')

    const asker = a.launch(Asker, [b.launch(Deaf), b.launch(Grump)])
    await world.run(second)

    const reasons = a.eventsOf(asker).map(({ reason }) => reason)
    assert.deepEqual(reasons.sort(), [
      'Deaf1@b has no onMessage method.',
      'Grump2@b failed: Go away',
    ])
  })
})
