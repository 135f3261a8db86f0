import assert from 'node:assert/strict'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { rowOf } from '../../../../node/doors/api/operations/management.ts'
import { listAgents } from '../../../../node/kernel/management/census.ts'
import { consoleLimits } from '../../../../node/limits.ts'
import { network } from '../../../simulation/scene.ts'

class Idler extends RootAgent {
  start() {}
}

class Ender extends RootAgent {
  start() {
    this.finish(1)
  }
}

describe('the list of agents', () => {
  it('tells an end with an error from one with a result', async () => {
    const { world, a } = await network('a')
    a.launch(Ender)
    await a.order(a.launch(Idler), 'kill')
    await world.run(1000)
    const rows = (await world.awaiting(listAgents(a.core))).map(one => rowOf(a.core, one))
    assert.deepEqual(
      rows.map(row => [row.state, row.endedInError]),
      [
        ['ended', undefined],
        ['ended', true],
      ],
    )
  })

  it('stops at so many living ones, wherever they are, and counts none that has ended', async () => {
    const { world, a } = await network('a', 'b')
    const [ended, ...living] = Array.from({ length: 5 }, () => a.launch(Idler))
    await a.order(ended, 'kill')
    for (const name of living.slice(2)) await a.order(name, 'move', { peer: 'b' })
    await world.run(100)

    for (const most of [1, 2, 3, 4, 5]) {
      const listed = await world.awaiting(listAgents(a.core, most))
      const names = listed.filter(({ position }) => !position.ended).map(({ name }) => name)
      assert.deepEqual(names, living.slice(0, most))
    }
  })
})

describe('the index of agents', () => {
  it('pages and filters, follows births, moves and ends, and reads the same afresh', async () => {
    const { world, a, b } = await network('a', 'b')
    const find = (query = {}, peer = a) =>
      world.awaiting(
        peer.core.agentIndex.find({ text: '', show: 'all', offset: 0, limit: 50, ...query }),
      )
    const names = Array.from({ length: 11 }, () => a.launch(Idler))
    await world.run(100)
    assert.deepEqual((await find({ offset: 1, limit: 2 })).names, [names[9], names[8]])
    assert.equal((await find({}, b)).total, 0)

    const late = a.launch(Idler, undefined, { name: 'Late' })
    await a.order(names[0]!, 'move', { peer: 'b' })
    await a.order(names[1]!, 'kill')
    await world.run(1000)
    for (const pauseMs of [0, consoleLimits.indexIdleMs + 1]) {
      await world.run(pauseMs)
      assert.deepEqual((await find({ text: ' lATe' })).names, [late])
      assert.deepEqual((await find({ at: b.core.members.self.key })).names, [names[0]])
      assert.deepEqual((await find({ show: 'ended' })).names, [names[1]])
      assert.equal((await find({ show: 'living', limit: 0 })).total, 11)
      assert.deepEqual((await find({}, b)).names, [names[0]])
    }
    await a.order(names[0]!, 'move', { peer: 'a' })
    await world.run(1000)
    assert.equal((await find({}, b)).total, 0)
  })
})
