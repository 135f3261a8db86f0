import assert from 'node:assert/strict'
import { evacuate } from '../../../../node/kernel/management/evacuation.ts'
import { idOf } from '../../../../node/kernel/persistence/resident.ts'
import { day, hour, minute, second } from '../../../../node/limits.ts'
import { network } from '../../../simulation/scene.ts'
import { Random } from '../../../simulation/world/random.ts'
import {
  codeOf,
  eventsOf,
  keepOut,
  orderFor,
  Sentry,
  sentryOfVersion,
  statusesOf,
} from './scene.ts'

const [Second, Third] = [2, 3].map(sentryOfVersion)

async function fleet(...off: string[]) {
  const scene = await network('a', 'b', 'c')
  const { world, a } = scene
  for (const name of off) world.machine(name).crash()
  await world.run(second)
  const run = (at: any = 'all') => a.fleet.groups.run('g', orderFor(world, Sentry), at)
  const members = () => a.fleet.groups.membersOf('g')
  const events = () => eventsOf(a, 'g').sort()
  const states = async () => {
    for (const { name } of members()) a.tell(name, 'report')
    await world.run(minute)
    return events().filter(event => event.includes(' has '))
  }
  return { ...scene, run, members, events, states, statuses: () => statusesOf(a, members()) }
}

describe('a group', () => {
  it('gives a peer that was off for a year its agent, with the newest code, and sends nothing meanwhile', async () => {
    const { world, a, b, c, run, events, statuses } = await fleet('c')
    run()
    await world.run(minute)
    assert.deepEqual(statuses(), ['a running', 'b running', 'c waiting'])
    a.fleet.groups.upgrade('g', codeOf(world, Second))
    await world.run(minute)
    const frames = world.frames.length
    await world.run(hour)
    assert.equal(world.frames.length, frames)
    for (const peer of [a, b, c]) peer.sleep(365 * day)
    a.restart()
    await world.run(hour)
    c.start()
    await world.run(second)
    assert.deepEqual(events(), ['a starts 1', 'b starts 1', 'c starts 2'])
  })

  it('takes a peer that missed two upgrades straight to the last', async () => {
    const { world, a, c, run, states, members } = await fleet()
    run()
    await world.run(second)
    c.crash()
    for (const Agent of [Second, Third]) {
      a.fleet.groups.upgrade('g', codeOf(world, Agent))
      await world.run(minute)
    }
    const frames = world.frames.length
    await world.run(hour)
    assert.equal(world.frames.length, frames)
    assert.equal(a.fleet.pendingOrders.get(idOf(members()[2]))?.isDone, undefined)
    a.restart()
    c.start()
    await world.run(minute)
    assert.deepEqual(await states(), ['a has 1>2,2>3', 'b has 1>2,2>3', 'c has 1>3'])
  })

  it('records a refused upgrade, and leaves the old code running', async () => {
    class Faulty extends Sentry {
      static version = 2
      static upgrade() {
        throw new Error('no such field')
      }
    }
    const { world, a, run, members, states } = await fleet()
    run(['b'])
    await world.run(second)
    a.fleet.groups.upgrade('g', codeOf(world, Faulty))
    await world.run(minute)
    assert.match(a.fleet.pendingOrders.get(idOf(members()[0]))?.refusal ?? '', /no such field/)
    a.fleet.groups.upgrade('g', codeOf(world, Third))
    await world.run(minute)
    assert.deepEqual(await states(), ['b has 1>3'])
  })

  it('kills at an absent peer when it returns, and never starts at one that it had not reached', async () => {
    const { world, a, b, c, run, events, statuses } = await fleet('c')
    run()
    await world.run(second)
    b.crash()
    a.fleet.groups.kill('g')
    await world.run(hour)
    assert.deepEqual(statuses(), ['a killed', 'b running', 'c killed'])
    a.restart()
    for (const peer of [b, c]) peer.start()
    await world.run(minute)
    assert.deepEqual(events(), ['a ends', 'a starts 1', 'b ends', 'b starts 1'])
    a.sleep(8 * day)
    await world.run(hour)
    assert.deepEqual(a.fleet.groups.names(), [])
  })

  it('leaves living agents alone when it is run again, and replaces the ended', async () => {
    const { world, a, b, run, members, events } = await fleet()
    run()
    await world.run(second)
    await a.order(members()[1].name, 'kill')
    for (const peer of [a, b]) peer.restart()
    await world.run(minute)
    assert.equal(events().length, 4)
    const added = run().filter(({ isNew }) => isNew)
    assert.deepEqual(statusesOf(a, added), ['b waiting'])
    assert.equal(members().length, 3)
  })

  it('gives a peer that joins later the newest code, if it is for all peers', async () => {
    const { world, a, c, run, events } = await fleet('c')
    const letIn = keepOut(world, c)
    run()
    a.fleet.groups.run('two', orderFor(world, Sentry), ['a', 'B', 'b'])
    await world.run(second)
    a.fleet.groups.upgrade('g', codeOf(world, Second))
    letIn()
    c.start()
    await world.run(minute)
    assert.deepEqual(events(), ['a starts 1', 'b starts 1', 'c starts 2'])
    assert.equal(a.fleet.groups.membersOf('two').length, 2)
  })

  it('stops waiting for a peer that is removed', async () => {
    const { world, b, c, run, statuses } = await fleet('c')
    run()
    await world.run(second)
    b.crash()
    for (const peer of [b, c]) keepOut(world, peer)
    await world.run(second)
    assert.deepEqual(statuses(), ['a running', 'b lost', 'c failed'])
  })

  it('does not send an absent peer’s agent to a machine that takes over its name', async () => {
    const { world, a, b, c, run, statuses } = await fleet('b', 'c')
    run(['b'])
    await world.run(second)
    keepOut(world, b)
    const heir = { ...c.member, name: 'b' }
    a.core.members = { ...a.core.members, named: name => (name === 'b' ? heir : a.member) }
    c.start()
    await world.run(minute)
    assert.deepEqual([statuses(), c.core.residents.count], [['b failed'], 0])
  })

  it('offers an agent ever more rarely to a peer that refuses, until it takes it', async () => {
    const { world, a, b, run, members, statuses, events } = await fleet()
    const { policy } = b.core
    b.core.policy = { ...policy, access: { ...policy.access, arrive: 'owner' } }
    run(['b'])
    await world.run(hour)
    assert.deepEqual(statuses(), ['b refused'])
    assert.match(a.logOf(members()[0].name), /^[^\n]*b admits agents from the level owner[^\n]*$/)
    assert.ok(world.sent('requestToSend').length < 20)
    await assert.rejects(a.order(members()[0].name, 'move', { peer: 'c' }), /launched for b/)
    b.core.policy = policy
    await world.run(10 * minute)
    assert.deepEqual(events(), ['b starts 1'])
  })

  it('launches nothing if one name is wrong', async () => {
    const { a, run } = await fleet()
    assert.throws(() => run(['b', 'z']), /No peer is named z/)
    assert.deepEqual([a.fleet.groups.names(), a.core.residents.count], [[], 0])
  })

  it('starts, upgrades and kills each agent once, whoever crashes when', async () => {
    for (let seed = 1; seed <= 8; seed++) {
      const random = new Random(seed)
      const { world, a, run, events, states } = await fleet()
      const weather = async () => {
        await world.awaiting(a.core.store.durable())
        for (let crashes = 0; crashes < 6; crashes++) {
          await world.run(random.between(0, 12))
          random.pick(world.machines).restart()
        }
        await world.run(5 * minute)
      }
      run()
      await weather()
      a.fleet.groups.upgrade('g', codeOf(world, Second))
      await weather()
      await states()
      a.fleet.groups.kill('g')
      await weather()
      const expected = ['a', 'b', 'c'].flatMap(at =>
        ['ends', 'has 1>2', 'starts 1'].map(did => `${at} ${did}`),
      )
      assert.deepEqual(events(), expected, `seed ${seed}`)
    }
  })
})

describe("a group's agent whose peer is evacuated", () => {
  async function evacuated() {
    const scene = await fleet()
    const { world, a, b, run } = scene
    const [{ name: agent }] = run(['b'])
    await world.run(minute)
    assert.equal((await world.awaiting(evacuate(b.core))).moved, 1)
    await world.run(second)
    b.crash()
    await world.run(hour)
    a.tell(agent, 'report')
    await world.run(minute)
    return { ...scene, agent }
  }

  it('does none of its work elsewhere, and returns when the peer is back', async () => {
    const { world, a, b, agent, events, statuses } = await evacuated()
    assert.deepEqual([statuses(), events()], [['b waiting'], ['b starts 1']])
    a.restart()
    await world.run(minute)

    b.start()
    await world.run(2 * second)

    assert.deepEqual(world.hostsOf(agent), ['b'])
    assert.deepEqual([statuses(), events()], [['b running'], ['b has ', 'b starts 1']])
  })

  it('stays where its owner then moves it', async () => {
    const { world, a, b, agent, events } = await evacuated()

    await a.order(agent, 'move', { peer: 'a' })
    b.start()
    await world.run(hour)

    assert.deepEqual([world.hostsOf(agent), events()], [['a'], ['a has ', 'b starts 1']])
  })

  it('goes on where it is once the peer has left for good', async () => {
    const { world, b, events } = await evacuated()

    keepOut(world, b)
    await world.run(second)

    assert.deepEqual(events(), ['a has ', 'b starts 1'])
  })
})
