import assert from 'node:assert/strict'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { result } from '../../../../node/doors/api/operations/dock.ts'
import { day, hour, retentionLimits, second } from '../../../../node/limits.ts'
import { numbers } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'

class Parent extends RootAgent {
  start({ children = 0 } = {}) {
    for (const _ of numbers(children)) this.spawn('default', {})
    this.finish('done')
  }
}

describe('the result of a launched agent', () => {
  const rules = [retentionLimits.endedAgents, retentionLimits.unreadResults]
  const counts = rules.map(({ count }) => count)
  before(() => {
    for (const rule of rules) rule.count = 5
  })
  after(() => {
    for (const [at, rule] of rules.entries()) rule.count = counts[at]
  })

  const read = (peer, agent: string) => {
    const { signal } = new AbortController()
    const context = { core: peer.core, signal, halted: signal } as any
    return peer.world.awaiting(result.run({ agent, wait: false }, context))
  }

  it('stays until it is read, and then for a week', async () => {
    const { world, a } = await network('a')
    const agent = a.launch(Parent, {})
    await world.run(second)
    a.sleep(400 * day)
    await world.run(hour)

    assert.deepEqual(await read(a, agent), { agent, result: 'done' })
    a.sleep(6 * day)
    await world.run(hour)
    assert.ok(a.core.dock.outcomes.has(agent))
    a.sleep(day)
    await world.run(hour)
    assert.equal(a.core.dock.get(agent), undefined)
  })

  it('stays, read or not, however many children end', async () => {
    const { world, a } = await network('a')
    const [seen, unseen] = [a.launch(Parent, {}), a.launch(Parent, {})]
    await world.run(second)
    await read(a, seen)

    const parent = a.launch(Parent, { children: 20 })
    await world.run(second)

    const kept = [...a.disk.entries.keys()].filter(key => key.startsWith('outcome/'))
    assert.equal(kept.length, 3 + 5)
    for (const agent of [seen, unseen, parent]) assert.equal(await a.resultOf(agent), 'done')
  })

  it('makes room at the limit, and its owner is told', async () => {
    const { world, a } = await network('a')
    const agents = []
    for (const _ of numbers(6)) {
      agents.push(a.launch(Parent, {}))
      await world.run(second)
    }

    assert.deepEqual(
      agents.filter(agent => !a.core.dock.outcomes.has(agent)),
      [agents[0]],
    )
    const { notices } = a.core.notices.read({ all: true })
    assert.deepEqual(
      notices.map(({ agent }) => agent),
      [agents[0]],
    )
    assert.match(notices[0].text, /deleted unread/)
  })
})
