import assert from 'node:assert/strict'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { chunkBytes } from '../../../../crypto/bundle.ts'
import { hour, minute, retentionLimits, second } from '../../../../node/limits.ts'
import { network } from '../../../simulation/scene.ts'

class Ticker extends RootAgent<{ ballast?: string }> {
  start() {
    this.go('b', 'tick')
  }

  tick() {
    this.after(minute, 'tick')
  }

  onMessage({ content }) {
    this.state.ballast = 'x'.repeat(content)
    this.checkpoint()
  }
}

const causesAt = (home, agent) => home.core.checkpoints.list(agent).map(({ cause }) => cause)

describe('checkpoints', () => {
  it('keep a few periodic copies, which push out neither the launch nor a requested one', async () => {
    const { world, a } = await network('a', 'b')
    const agent = a.launch(Ticker)
    a.tell(agent, 0)

    await world.run(hour)

    const periodic = Array(retentionLimits.checkpoints).fill('periodic')
    assert.deepEqual(causesAt(a, agent), ['launch', 'requested', 'latest', ...periodic])
  })

  it('reach the home whole, however large, though the link breaks', async () => {
    const { world, a, b } = await network('a', 'b')
    const agent = a.launch(Ticker)
    await world.run(second)
    b.tell(agent, 5 * chunkBytes)
    await world.untilSent('deliver', 3)

    world.network.breakStream(a, b)
    await world.run(second)

    const { snapshot } = a.core.checkpoints.open(agent, a.core.checkpoints.list(agent)[1].id)
    assert.equal(JSON.parse(snapshot.state).ballast.length, 5 * chunkBytes)
  })

  it('do not pile up while the home is off', async () => {
    const { world, a, b } = await network('a', 'b')
    const agent = a.launch(Ticker)
    await world.run(second)

    a.crash()
    await world.run(hour)

    assert.equal(b.core.reporter.backlog(`${agent}#1`), 1)
  })

  it('are dropped when the agent ends', async () => {
    const { world, a } = await network('a', 'b')
    const agent = a.launch(Ticker)
    await world.run(5 * minute)
    assert.notDeepEqual(a.disk.keysIn('checkpoint'), [])

    await a.order(agent, 'kill')
    await world.run(second)

    assert.deepEqual(a.disk.keysIn('checkpoint'), [])
  })
})
