import assert from 'node:assert/strict'
import { z } from 'zod'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { policySchema } from '../../../../node/kernel/security/policy.ts'
import { minute, second } from '../../../../node/limits.ts'
import { Table } from '../../../../node/platform/store/table.ts'
import { network } from '../../../simulation/scene.ts'

/** Gives the peer a service with one method of each kind. Returns the signal of each job's run. */
function provideShop(peer) {
  const runs = []
  const stock = () => new Table(peer.core.store, 'stock')
  const terms = { level: 'member', args: z.tuple([z.string()]) }
  peer.provide('shop', {
    has: { ...terms, kind: 'read', run: ([item]) => stock().has(item) },
    put: { ...terms, kind: 'write', run: ([item]) => stock().put(item, true) },
    audit: { ...terms, kind: 'read', level: 'owner', run: () => 'in order' },
    bake: {
      ...terms,
      kind: 'job',
      run: ([item], _, signal) => {
        runs.push(signal)
        return new Promise(resolve => peer.after(10 * second, () => resolve(`fresh ${item}`)))
      },
    },
  })
  return runs
}

class Customer extends RootAgent {
  async onMessage({ content: { call, fails } }) {
    const [method, ...args] = call
    this.emit(await this.use('shop' as any)[method](...args))
    this.checkpoint()
    if (fails) throw new Error('Changed my mind')
  }

  baked(report) {
    this.emit(report)
  }

  onError({ error }) {
    this.emit(error.message)
  }
}

describe('a host service', () => {
  async function shop() {
    const { world, a, b } = await network('a', 'b')
    const runs = provideShop(a)
    provideShop(b)
    const agent = a.launch(Customer)
    const call = async (call, fails = false) => {
      a.tell(agent, { call, fails })
      await world.run(second)
      return a.eventsOf(agent).at(-1)
    }
    return { world, a, agent, runs, call }
  }

  it('stores a write with its turn, and drops it if the turn fails', async () => {
    const { call } = await shop()

    await call(['put', 'bread'])
    await call(['put', 'cake'], true)

    assert.equal(await call(['has', 'bread']), true)
    assert.equal(await call(['has', 'cake']), false)
  })

  it('refuses wrong arguments, an unknown method, and a level that is too low', async () => {
    const { a, agent, call } = await shop()
    assert.match(await call(['has', 7]), /shop\.has got wrong arguments/)
    assert.match(await call(['steal']), /no method "steal"/)
    assert.equal(await call(['audit', 'all']), 'in order')

    await a.order(agent, 'move', { peer: 'b' })

    assert.match(await call(['audit', 'all']), /needs the level owner/)
  })

  it('starts no job for a turn that fails', async () => {
    const { runs, call } = await shop()

    await call(['bake', 'baked', 'bread'], true)

    assert.equal(runs.length, 0)
  })

  it('runs a job again after a crash, and reports it once under the same id', async () => {
    const { world, a, agent, runs, call } = await shop()
    const id = await call(['bake', 'baked', 'bread'])

    a.restart()
    await world.run(minute)

    assert.equal(runs.length, 2)
    assert.deepEqual(a.eventsOf(agent), [id, { id, result: 'fresh bread' }])
  })

  it('cancels a job when its agent leaves, and says so at the next stop', async () => {
    const { world, a, agent, runs, call } = await shop()
    const id = await call(['bake', 'baked', 'bread'])

    await a.order(agent, 'move', { peer: 'b' })
    await world.run(minute)

    assert.ok(runs[0].aborted)
    const error = 'The job was cancelled because the agent left a.'
    assert.deepEqual(a.eventsOf(agent), [id, { id, error }])
  })

  it('lets a job go on when the turn that would have ended its agent is refused', async () => {
    class Quitter extends Customer {
      async onMessage(message) {
        if (message.content.call) return super.onMessage(message)
        this.spawn('default')
        this.finish()
      }
    }
    const { world, a, b } = await network('a', 'b')
    const runs = provideShop(b)
    b.core.policy = policySchema.parse({ credits: { member: { agents: 1 } } })
    const agent = a.launch(Quitter)
    await a.order(agent, 'move', { peer: 'b' })
    a.tell(agent, { call: ['bake', 'baked', 'bread'] })
    await world.run(second)

    a.tell(agent, {})
    await world.run(minute)

    const [id, refusal, report] = a.eventsOf(agent)
    assert.match(refusal, /cannot grow or spawn/)
    assert.deepEqual([runs.length, runs[0].aborted], [1, false])
    assert.deepEqual(report, { id, result: 'fresh bread' })
  })

  it('tells an agent that is recovered from a checkpoint that its job is lost', async () => {
    const { world, a, agent, call } = await shop()
    await a.order(agent, 'move', { peer: 'b' })
    const id = await call(['bake', 'baked', 'bread'])
    world.machine('b').crash()

    await a.recover(agent)
    await world.run(minute)

    const error = 'The job was lost, because the agent was recovered from a checkpoint.'
    assert.deepEqual(a.eventsOf(agent), [id, { id, error }])
  })
})
