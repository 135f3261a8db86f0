import assert from 'node:assert/strict'
import { listAgents } from '../../../../node/kernel/management/census.ts'
import { giveOrder } from '../../../../node/kernel/management/control.ts'
import { hour, minute, moveLimits, second } from '../../../../node/limits.ts'
import { Listener, numbers, Tourist } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'

describe('a hand-over', () => {
  for (const victim of ['a', 'b']) {
    const side = victim === 'a' ? 'sender' : 'receiver'

    it(`leaves one agent, at whichever step the ${side} dies`, async () => {
      for (let steps = 0, isOver = false; !isOver; steps++) {
        const { world, a } = await network('a', 'b')
        const agent = a.launch(Tourist, { route: ['b', 'a'] })
        await world.awaiting(a.core.store.durable())
        const crashAt = world.steps + steps
        await world.until(() => world.steps === crashAt)
        isOver = a.core.dock.outcomes.has(agent)

        world.machine(victim).restart()
        await world.until(() => {
          assert.ok(world.hostsOf(agent).length <= 1, `doubled by a crash at step ${steps}`)
          return a.core.dock.outcomes.has(agent)
        })

        assert.deepEqual(await a.resultOf(agent), ['b', 'a'], `after a crash at step ${steps}`)
      }
    })
  }

  it('sends small data with the offer to a peer that has had the agent, and has just answered', async () => {
    const { world, a } = await network('a', 'b')
    const route = ['b', 'a', 'b', 'a']

    assert.deepEqual(await a.resultOf(a.launch(Tourist, { route })), route)

    const enclosed = world.sent('requestToSend').map(({ content }) => 'enclosed' in content.body)
    assert.deepEqual(enclosed, [false, false, true, true])
    assert.equal(world.sent('data').length, 2)
  })

  it('can still give up on a peer that has had the agent, and has since fallen silent', async () => {
    class Lingerer extends Tourist {
      arrive() {
        this.after(this.state.todo.length === 1 ? 1000 : 0, 'onward')
      }
    }
    const { world, a, b } = await network('a', 'b')
    const agent = a.launch(Lingerer, { route: ['b', 'a', 'b'] })
    await world.until(() => a.runs(agent) && a.copyOf(agent).hop === 2)
    await world.run(999)
    world.network.cut(a, b)

    assert.match((await a.resultOf(agent)).at(-1), /b did not answer/)
  })

  it('keeps the copy frozen, and shows the doubt, for as long as no verdict comes', async () => {
    const { world, a, b } = await network('a', 'b')
    const agent = a.launch(Tourist, { route: ['b'] })
    await world.untilSent('data')
    world.network.cut(a, b)

    await world.run(hour)
    const [{ standing }] = await world.awaiting(listAgents(a.core))
    assert.deepEqual([standing.life, standing.to, standing.inDoubt], ['migrating', 'b', true])
    assert.deepEqual(world.hostsOf(agent), [])

    world.network.heal()
    assert.deepEqual(await a.resultOf(agent), ['b'])
  })

  it("settles a doubt by the home's word, if the receiver never comes back", async () => {
    const { world, a, b, c } = await network('a', 'b', 'c')
    const agent = a.launch(Tourist, { route: ['b', 'c'] })
    await world.until(() => c.runs(agent))
    world.network.cut(b, c)
    await a.resultOf(agent)
    c.crash()
    assert.ok(b.core.transfers.isInDoubt(b.copyOf(agent)))

    await world.run(minute)

    assert.equal(b.copyOf(agent), undefined)
  })

  it('lets an agent return while its old copy is in doubt', async () => {
    const { world, a, b, c } = await network('a', 'b', 'c')
    const agent = a.launch(Listener)
    void giveOrder(a.core, agent, { kind: 'move', peer: 'b' })
    await world.until(() => b.runs(agent))
    world.network.cut(a, b)
    await b.order(agent, 'move', { peer: 'c' })
    assert.ok(a.core.transfers.isInDoubt(a.copyOf(agent)))
    await c.order(agent, 'move', { peer: 'a' })

    world.network.heal()
    a.tell(agent, 'still there?')
    await world.run(minute)

    assert.deepEqual(world.hostsOf(agent), ['a'])
    assert.equal(a.copyOf(agent).hop, 3)
    assert.deepEqual(a.eventsOf(agent), ['still there?'])
  })

  it('repeats an earlier yes, even if the receiver would now refuse', async () => {
    const { world, a, b } = await network('a', 'b')
    const agent = a.launch(Tourist, { route: ['b'] })
    await world.untilSent('endTransfer')
    world.network.breakStream(a, b)
    b.core.arrivals.closedBecause = 'It is shutting down.'

    await world.run(minute)

    assert.deepEqual(await a.resultOf(agent), ['b'])
    const verdicts = world.sent('endTransfer').map(frame => frame.content.body.verdict.kind)
    assert.deepEqual(verdicts, ['resumed', 'resumed'])
  })

  it('refuses an old offer that comes again after its verdict was forgotten', async () => {
    const { world, a, b } = await network('a', 'b')
    const agent = a.launch(Tourist, { route: ['b', 'a'] })
    await a.resultOf(agent)
    await world.run(second)
    assert.deepEqual(b.disk.keysIn('incoming'), [])

    a.core.network.send(b.key, 'migrate', world.sent('requestToSend')[0].bytes)
    await world.untilSent('endTransfer')

    assert.equal(world.frames.at(-1).content.body.verdict.kind, 'unknown')
    assert.equal(b.copyOf(agent), undefined)
  })

  it('brings hundreds of agents to one peer, a bounded number at a time', async () => {
    const { world, a } = await network('a', 'b')
    let mostAtOnce = 0
    world.on('synced', () => {
      const open = a.disk.record(`outgoing-size/${world.machine('b').key}`)?.length ?? 0
      mostAtOnce = Math.max(mostAtOnce, open)
    })
    world.pace.turnMs = () => 0.01

    const agents = numbers(300).map(() => a.launch(Tourist, { route: ['b'] }))

    for (const agent of agents) assert.deepEqual(await a.resultOf(agent, 2 * second), ['b'])
    assert.equal(mostAtOnce, moveLimits.transfersPerPeer)
  })
})
