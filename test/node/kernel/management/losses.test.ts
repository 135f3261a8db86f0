import assert from 'node:assert/strict'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { giveOrder } from '../../../../node/kernel/management/control.ts'
import { kill, killFamily } from '../../../../node/kernel/management/killing.ts'
import { hour, minute, second } from '../../../../node/limits.ts'
import { Listener } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'
import { keepOut } from '../../apps/fleet/scene.ts'

/** Spawns a child for each plan that it is launched with, or is sent. */
class Elder extends RootAgent {
  start(plans = []) {
    for (const { plans: theirs, ...options } of plans) this.spawn('default', theirs, options)
  }

  ended(end) {
    this.emit(end)
  }

  onMessage({ performative, content }) {
    if (performative === 'failure') this.emit(content)
    else this.finish(content)
  }
}

const child = 'Elder1.1@a'
const reason = `${child} was lost with b, which is no longer a member.`

async function family(plans) {
  const scene = await network('a', 'b', 'c')
  const { world, a, b } = scene
  const parent = a.launch(Elder, plans)
  await world.run(10 * second)
  const revoke = async () => {
    b.crash()
    await world.run(10 * second)
    const letIn = keepOut(world, b)
    await world.run(10 * second)
    return letIn
  }
  return { ...scene, parent, revoke, lost: () => world.awaiting(a.core.losses.all()) }
}

describe('the agents of a peer that is revoked', () => {
  it('are named, to the owner and once to their parents, and stop being lost when recovered', async () => {
    const plans = [{ at: 'b', onEnd: 'ended' }, { at: 'b' }, { at: 'c', onEnd: 'ended' }]
    const { world, a, parent, revoke, lost } = await family(plans)
    await a.order(parent, 'move', { peer: 'c' })

    await revoke()

    assert.deepEqual(await lost(), [child, 'Elder1.2@a'])
    assert.equal(a.core.notices.unread, 2)
    for (const agent of await lost()) await a.recover(agent)
    assert.deepEqual(await lost(), [])
    a.tell(child, 'done after all')
    await world.run(hour)
    assert.deepEqual(a.eventsOf(parent), [
      { child, error: reason, name: 'Error', code: 'lost' },
      { reason: reason.replace('1.1', '1.2'), receiver: 'Elder1.2@a', arrived: 'unconfirmed' },
    ])
  })

  it('include one whose move there was never decided', async () => {
    const { world, a, b, parent, revoke, lost } = await family([{ at: 'c', onEnd: 'ended' }])
    giveOrder(a.core, child, { kind: 'move', peer: 'b' }).catch(() => {})
    await world.until(() => b.copyOf(child) !== undefined)

    await revoke()

    assert.deepEqual(await lost(), [child])
    await world.awaiting(kill(a.core, child))
    await world.run(minute)
    assert.deepEqual([a.eventsOf(parent).length, world.machine('c').copyOf(child)], [1, undefined])
  })

  it('leave out one that had left it while the home was off', async () => {
    const { world, a, b, lost } = await family([{ at: 'b', onEnd: 'ended' }])
    a.crash()
    await b.order(child, 'move', { peer: 'c' })
    b.crash()
    a.start()

    keepOut(world, b)
    await world.run(minute)

    assert.deepEqual([await lost(), a.core.notices.unread], [[], 0])
  })

  it('leave out a failed child whose parent heard of it before it ended', async () => {
    const { world, a, parent, revoke } = await family([{ at: 'b', onEnd: 'ended', plans: 7 }])
    assert.equal(a.eventsOf(parent)[0].name, 'TypeError')
    a.tell(parent, 'done')
    await a.resultOf(parent)

    await revoke()
    await world.run(hour)

    assert.deepEqual(a.core.notices.read({ all: true }).notices, [])
  })

  it('can be killed, which ends the copy of a peer that does come back', async () => {
    const { world, a, b, revoke, lost } = await family([{ at: 'b' }])
    const letIn = await revoke()

    await world.awaiting(kill(a.core, child))

    await assert.rejects(a.resultOf(child), /was killed/)
    assert.deepEqual(await lost(), [])
    letIn()
    b.start()
    await world.run(minute)
    assert.deepEqual(world.hostsOf(child), [])
  })
})

describe('an end that never left its peer', () => {
  async function ended() {
    const scene = await family([{ at: 'b', onEnd: 'ended' }])
    const { world, a, b, c, parent } = scene
    await a.order(parent, 'move', { peer: 'c' })
    const backup = b.backUp()
    c.crash()
    a.tell(child, 42)
    await a.resultOf(child)
    await world.run(second)
    b.crash()
    c.start()
    return { ...scene, backup }
  }

  it('reaches the parent from the home once that peer is revoked', async () => {
    const { a, parent, revoke } = await ended()

    await revoke()

    assert.deepEqual(a.eventsOf(parent), [{ child, result: 42 }])
  })

  it('reaches the parent from the home if that peer returns from a backup', async () => {
    const { world, a, b, parent, backup } = await ended()

    b.replaceDisk(backup)
    b.start()
    await world.run(hour)

    assert.deepEqual(a.eventsOf(parent), [{ child, result: 42 }])
    assert.deepEqual(a.disk.keysIn('awaited-child'), [])
  })
})

describe('a kill', () => {
  it('of an agent whose peer is only off needs force, and then tells its parent', async () => {
    const { world, a, b, parent } = await family([{ at: 'b', onEnd: 'ended' }])
    b.crash()
    await world.run(10 * second)

    await assert.rejects(world.awaiting(kill(a.core, child)), /not connected.*--force/)
    await world.awaiting(kill(a.core, child, true))
    await world.run(second)

    assert.deepEqual(
      a.eventsOf(parent).map(({ code }) => code),
      ['killed'],
    )
  })

  it('of a family ends its descendants, and no other agent', async () => {
    const grandchildren = [{ at: 'c', onEnd: 'ended' }, { plans: [{ at: 'a' }] }]
    const { world, a, parent } = await family([{ at: 'b', plans: grandchildren }, { at: 'c' }])
    const stranger = a.launch(Listener)

    const { done, missed } = await world.awaiting(killFamily(a.core, child))

    const killed = ['1.1', '1.1.1', '1.1.2', '1.1.2.1'].map(id => `Elder${id}@a`)
    assert.deepEqual([done.sort(), missed], [killed.sort(), []])
    assert.deepEqual(
      killed.flatMap(agent => world.hostsOf(agent)),
      [],
    )
    const spared = [parent, 'Elder1.2@a', stranger]
    assert.deepEqual(
      spared.flatMap(agent => world.hostsOf(agent)),
      ['a', 'c', 'a'],
    )
    await world.run(minute)
    assert.equal(a.core.notices.unread, 0)
  })

  it('of a family names those that it could not reach', async () => {
    const { world, a, b, parent } = await family([{ at: 'b' }, { at: 'c' }])
    b.crash()
    await world.run(10 * second)

    const { done, missed } = await world.awaiting(killFamily(a.core, parent))

    assert.deepEqual([done, missed.map(({ agent }) => agent)], [[parent, 'Elder1.2@a'], [child]])
  })
})
