import assert from 'node:assert/strict'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { renew } from '../../../../node/kernel/management/renewal.ts'
import { day, hour, minute, second } from '../../../../node/limits.ts'
import { Listener, Tourist, Writer } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'

const year = 365 * day

/** Waits for a timer and for an answer that never comes, and emits how each ends. */
class Waiter extends RootAgent {
  start({ silent, ms }) {
    this.after(ms, 'ring')
    this.ask(silent, 'are you there?', 'answered', { timeoutMs: ms })
  }

  ring() {
    this.emit('timer')
  }

  answered() {
    this.emit('timeout')
  }

  onMessage() {}
}

/** An hour of everything that time can end, at `b`, and what the home `a` has kept. */
async function lab() {
  const scene = await network('a', 'b', 'off')
  const { world, a, b, off } = scene
  const [silent, unreachable] = [a.launch(Listener), off.launch(Listener)]
  const done = a.launch(Tourist, { route: ['b'] })
  await a.resultOf(done)
  a.core.dock.ended.noteRead(done)
  off.crash()
  const waiter = a.launch(Waiter, { silent, ms: hour })
  const writer = a.launch(Writer, [{ to: unreachable, content: 1, expiresInMs: hour }])
  const mortal = a.launch(Listener, undefined, { lifetimeMs: hour })
  await world.run(100)
  const travellers = [waiter, writer, mortal]
  const moveAll = async (peer: string) => {
    for (const agent of travellers) await a.order(agent, 'move', { peer })
  }
  await moveAll('b')
  await world.run(minute)
  const ended = () => [
    ...a.eventsOf(waiter).sort(),
    ...(a.eventsOf(writer).length > 0 ? ['mail'] : []),
    ...(a.core.dock.outcomes.has(mortal) ? ['life'] : []),
  ]
  return {
    ...scene,
    moveAll,
    ended,
    async assertAllEndOnTime(lateMs = 0) {
      await world.run(hour - 10 * second - world.timeline.now)
      assert.deepEqual(ended(), [])
      await world.run(minute)
      assert.ok(ended().includes('timer'))
      await world.run(lateMs)
      assert.deepEqual(ended(), all)
      assert.ok(a.core.dock.outcomes.has(done) && b.core.positions.get(done))
      assert.ok(b.runs(waiter) || a.runs(waiter))
      assert.ok(a.core.checkpoints.list(waiter).length > 0)
    },
  }
}

const all = ['timeout', 'timer', 'mail', 'life']

describe('a member whose date is wrong', () => {
  const mishaps = {
    'for 4 s': async (world, peer, jumpMs) => {
      peer.skewMs += jumpMs
      await world.run(4 * second)
      peer.skewMs -= jumpMs
    },
    'for good': async (_, peer, jumpMs) => {
      peer.skewMs += jumpMs
    },
    'across a restart': async (world, peer, jumpMs) => {
      peer.crash()
      peer.skewMs += jumpMs
      await world.run(5 * minute)
      peer.start()
    },
    'until it has booted': async (world, peer, jumpMs) => {
      peer.skewMs += jumpMs
      await world.run(15 * minute)
      peer.crash()
      peer.skewMs -= jumpMs
      await world.run(5 * minute)
      peer.boot()
    },
  }
  for (const [when, befall] of Object.entries(mishaps)) {
    for (const jumpMs of [year, -year]) {
      it(`by a year ${jumpMs > 0 ? 'ahead' : 'back'} ${when} moves no deadline, as host or as home`, async () => {
        for (const wrong of ['a', 'b']) {
          const scene = await lab()
          await befall(scene.world, scene[wrong], jumpMs)
          await scene.world.run(second)
          // A date that goes back across a boot leaves only one clock to vouch for the downtime.
          const isUnproven = when === 'until it has booted' && jumpMs > 0
          await scene.assertAllEndOnTime(isUnproven ? 15 * minute : 0)
        }
      })
    }
  }

  it('moves no deadline of agents that pass through before a heartbeat has told of it', async () => {
    const { a, b, moveAll, assertAllEndOnTime } = await lab()
    for (const [peer, jumpMs] of [
      [a, year],
      [b, -year],
      [a, -year],
    ] as const) {
      peer.skewMs += jumpMs
      await moveAll('a')
      await moveAll('b')
    }
    await assertAllEndOnTime()
  })

  it('gives what it launches and renews its whole lifetime, and no more', async () => {
    for (const jumpMs of [year, -year]) {
      const { world, a } = await network('a', 'b')
      const renewed = a.launch(Listener, undefined, { lifetimeMs: minute })
      await a.order(renewed, 'move', { peer: 'b' })
      a.skewMs += jumpMs
      const launched = a.launch(Listener, undefined, { lifetimeMs: hour })
      await world.awaiting(renew(a.core, renewed, { lifetimeMs: hour }))
      a.skewMs -= jumpMs
      await a.order(launched, 'move', { peer: 'b' })

      await world.run(hour - second)
      assert.deepEqual([world.hostsOf(launched), world.hostsOf(renewed)], [['b'], ['b']])
      for (const agent of [launched, renewed])
        await assert.rejects(a.resultOf(agent, 2 * second), /expired/)
    }
  })

  it('leaves checkpoints whose timers keep their length', async () => {
    const { world, a, b } = await network('a', 'b')
    b.replaceDisk()
    b.skewMs = year
    b.start()
    await world.run(second)
    class Saver extends Waiter {
      start() {
        this.go('b', 'save')
      }

      save() {
        this.after(hour, 'ring')
        this.checkpoint()
      }
    }
    const agent = a.launch(Saver)
    await world.run(second)
    b.crash()
    await world.run(minute)
    await a.recover(agent)

    await world.run(58 * minute)
    assert.deepEqual(a.eventsOf(agent), [])
    await world.run(2 * minute)
    assert.deepEqual(a.eventsOf(agent), ['timer'])
  })
})

describe('time that has really passed', () => {
  it('is counted by a machine that slept', async () => {
    const { world, b, ended } = await lab()
    b.sleep(day)
    await world.run(31 * second)
    assert.deepEqual(ended(), all)
  })

  it('is counted by a machine that was off, on the word of a member', async () => {
    const { world, b, ended } = await lab()
    b.crash()
    await world.run(2 * hour)
    b.boot()
    await world.run(second)
    assert.deepEqual(ended(), all)
  })

  it('is counted when the whole network was off', async () => {
    const { world, a, b, ended } = await lab()
    for (const peer of [a, b]) peer.crash()
    await world.run(2 * hour)
    for (const peer of [a, b]) peer.boot()
    await world.run(second)
    assert.deepEqual(ended(), all)
  })

  it('fires timers at once with no witness, and ends the rest as the peer runs on', async () => {
    const { world, a, b, ended } = await lab()
    b.crash()
    await world.run(2 * hour)
    world.network.isolate(b)
    b.boot()
    await world.run(second)
    world.network.mend(a, b)
    await world.run(second)
    assert.deepEqual(ended(), ['timer'])
    await world.run(hour)
    assert.deepEqual(ended(), all)
  })
})
