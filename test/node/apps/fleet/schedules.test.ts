import assert from 'node:assert/strict'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { day, hour, minute, second } from '../../../../node/limits.ts'
import { network } from '../../../simulation/scene.ts'
import { codeOf, eventsOf, keepOut, orderFor, statusesOf } from './scene.ts'

class Job extends RootAgent {
  start(takesMs = 0) {
    this.emit(this.here.name)
    this.after(takesMs, 'done')
  }

  done() {
    this.finish()
  }
}

class NewJob extends RootAgent {
  start() {
    this.emit(`new at ${this.here.name}`)
    this.finish()
  }
}

/** The world begins at midnight, UTC. */
async function scheduled(cron: string, terms = {}, Agent: any = Job, args?: unknown) {
  const scene = await network('a', 'b')
  const { world, a, b } = scene
  const order = orderFor(world, Agent, args)
  const name = a.fleet.schedules.set(order, { cron, tz: 'UTC', group: 'g', ...terms })
  await world.run(second)
  return {
    ...scene,
    name,
    events: () => eventsOf(a, 'g'),
    statuses: () => statusesOf(a, a.fleet.schedules.runsOf(name)),
    skipped: () => a.fleet.schedules.get(name).skipped,
    /** The date changes, as it does in a sleep too, and no timer notices. */
    async jump(ms: number) {
      for (const peer of [a, b]) peer.skewMs += ms
      await world.run(minute)
    },
  }
}

describe('a schedule', () => {
  it('launches on time, and keeps its last ten runs', async () => {
    const { world, a, name, events } = await scheduled('*/5 * * * *')
    await world.run(hour)
    assert.equal(events().length, 12)
    const runs = a.fleet.schedules.runsOf(name)
    assert.deepEqual(
      runs.map(({ launchedAt }) => (launchedAt - world.dawn) / minute),
      [15, 20, 25, 30, 35, 40, 45, 50, 55, 60],
    )
  })

  it('launches each run once, at whatever moment the peer crashes', async () => {
    const { world, a, events } = await scheduled('* * * * *')
    for (let run = 1; run <= 40; run++) {
      await world.run(run * minute - world.timeline.now - 2 + run * 0.7)
      a.restart()
    }
    await world.run(second)
    assert.equal(events().length, 40)
  })

  it('makes up for any number of missed times with one run, long after a launch would have expired', async () => {
    const { world, a, jump, statuses } = await scheduled('0 2 * * *')
    a.crash()
    await jump(100 * day)
    a.start()
    await world.run(hour)
    assert.deepEqual(statuses(), ['a finished'])
    await jump(3 * day)
    assert.deepEqual(statuses(), ['a finished', 'a finished'])
  })

  it('gives the links time to come back before a run that was missed', async () => {
    class Scout extends RootAgent {
      start() {
        this.emit(this.peers().length)
      }
    }
    const { world, a, b, jump, events } = await scheduled('0 2 * * *', {}, Scout)
    for (const peer of [a, b]) peer.crash()
    await jump(day)
    a.start()
    await world.run(10 * second)
    b.start()
    await world.run(10 * second)
    assert.deepEqual(events(), [2])
  })

  it('skips a run that would be later than its catch-up allows', async () => {
    const { jump, events, skipped } = await scheduled('0 2 * * *', { catchUpMs: hour })
    await jump(4 * hour)
    assert.deepEqual([events(), skipped()?.count], [[], 1])
    await jump(2 * day - 1.5 * hour)
    assert.deepEqual([events(), skipped()], [['a'], undefined])
  })

  it('repeats no run when the clock is set back a little', async () => {
    const { world, jump, events } = await scheduled('0 * * * *')
    await world.run(2 * hour)
    await jump(-1.5 * hour)
    await world.run(2 * hour)
    assert.equal(events().length, 2)
    await world.run(hour)
    assert.equal(events().length, 3)
  })

  it('goes on at its usual times after a clock that was years ahead is put right', async () => {
    const { world, jump, events } = await scheduled('0 * * * *')
    await jump(4000 * day)
    await jump(-4000 * day)
    await world.run(2 * hour)
    assert.equal(events().length, 3)
  })

  it('adds no run for a date that is a year ahead for 4 s', async () => {
    const { world, a, events } = await scheduled('0 * * * *')
    await world.run(27 * second)
    a.skewMs += 365 * day
    await world.run(4 * second)
    a.skewMs -= 365 * day
    await world.run(90 * minute)
    assert.equal(events().length, 1)
  })

  it('adds no run when the machine boots in the past and then learns the time', async () => {
    const { world, jump, events } = await scheduled('0 * * * *')
    await world.run(hour)
    await jump(-4000 * day)
    await jump(4000 * day)
    assert.equal(events().length, 1)
    await world.run(hour)
    assert.equal(events().length, 2)
  })

  for (const [overlap, expected] of [
    ['skip', ['a finished', 'a running']],
    ['replace', ['a killed', 'a killed', 'a killed', 'a running']],
    ['allow', ['a finished', 'a running', 'a running', 'a running']],
  ]) {
    it(`follows the rule "${overlap}" while the last run has not ended`, async () => {
      const { world, statuses } = await scheduled('* * * * *', { overlap }, Job, 2.5 * minute)
      await world.run(4 * minute)
      assert.deepEqual(statuses(), expected)
    })
  }

  it('is not blocked by a run that threw', async () => {
    class Thrower extends RootAgent {
      start() {
        throw new Error('oops')
      }
    }
    const { world, a, name, statuses } = await scheduled('* * * * *', {}, Thrower)
    await world.run(2 * minute)
    assert.deepEqual(statuses(), ['a failed', 'a failing'])
    assert.match(a.fleet.schedules.runsOf(name)[0].error ?? '', /oops/)
  })

  it('is not blocked by a run whose `onError` leaves it nothing to do, at whatever peer', async () => {
    class Shrugger extends RootAgent {
      start() {
        throw new Error('oops')
      }
      onError() {}
      onMessage() {}
    }
    const { world, a, name, statuses } = await scheduled('* * * * *', { at: ['b'] }, Shrugger)
    await world.run(2 * minute)
    assert.deepEqual(statuses(), ['b failed', 'b failing'])
    assert.match(a.fleet.schedules.runsOf(name)[0].error ?? '', /oops/)
  })

  it('is not blocked by a run that forgets to finish', async () => {
    class Forgetful extends RootAgent {
      start() {}
    }
    const { world, a, name, statuses } = await scheduled('* * * * *', {}, Forgetful)
    await world.run(2 * minute)
    assert.deepEqual(statuses(), ['a failed', 'a failing'])
    assert.match(a.fleet.schedules.runsOf(name)[0].error ?? '', /did not call finish/)
  })

  it('leaves a run alone while a timer, a move, an answer or mail may wake it', async () => {
    class Patient extends RootAgent {
      start() {
        throw new Error('oops')
      }
      onError() {
        this.after(minute, 'travel')
      }
      travel() {
        this.go('b', 'inquire')
      }
      inquire() {
        this.ask('User@a', 'well?', 'heard', { timeoutMs: minute })
      }
      heard() {
        this.finish()
      }
    }
    class Attentive extends RootAgent {
      onMessage() {}
    }
    for (const Agent of [Patient, Attentive]) {
      const { world, statuses } = await scheduled('* * * * *', {}, Agent)
      const seen = new Set()
      await world.until(() => seen.add(statuses()[0]) && world.timeline.now > 4 * minute, hour)
      const end = Agent === Patient ? ['a finished'] : []
      assert.deepEqual([...seen], [undefined, 'a running', ...end])
    }
  })

  it('is blocked by a run at a peer that is off only until that run expires', async () => {
    class Tourist extends RootAgent {
      start() {
        if (this.peers().length === 1) this.finish()
        else this.go('b', 'stay')
      }
      stay() {
        this.after(day, 'stay')
      }
    }
    const { world, a, b } = await network('a', 'b')
    const order = orderFor(world, Tourist, undefined, { lifetimeMs: 90 * minute })
    const name = a.fleet.schedules.set(order, { cron: '@hourly', tz: 'UTC' })
    const statuses = () => statusesOf(a, a.fleet.schedules.runsOf(name))
    await world.run(hour + minute)
    b.crash()
    await world.run(hour)
    assert.deepEqual(statuses(), ['a running'])
    await world.run(hour)
    b.start()
    await world.run(minute)
    assert.deepEqual(statuses(), ['a failed', 'a finished'])
  })

  it('gives an absent peer one run when it returns, with the newest code', async () => {
    const terms = { at: 'all', overlap: 'allow' }
    const { world, a, b, events, skipped } = await scheduled('* * * * *', terms)
    b.crash()
    await world.run(3 * minute)
    assert.match(skipped()?.reason ?? '', /still waits for b/)
    a.fleet.groups.upgrade('g', codeOf(world, NewJob))
    await world.run(minute)
    b.start()
    await world.run(second)
    assert.deepEqual(events(), ['a', 'a', 'a', 'new at a', 'new at b'])
  })

  it('skips a peer that is no longer a member', async () => {
    const { world, b, events, skipped } = await scheduled('* * * * *', { at: ['a', 'b'] })
    b.crash()
    keepOut(world, b)
    await world.run(minute)
    assert.deepEqual([events(), skipped()?.reason], [['a'], 'b is no longer a member.'])
  })

  it('makes up for nothing after a pause', async () => {
    const { world, a, name, events } = await scheduled('* * * * *')
    a.fleet.schedules.setPaused(name, true)
    await world.run(5 * minute)
    a.fleet.schedules.setPaused(name, false)
    await world.run(minute)
    assert.equal(events().length, 1)
  })

  it('ends with its group, as does the run that waits for a peer', async () => {
    const { world, a, b, events } = await scheduled('* * * * *', { at: ['b'] })
    b.crash()
    await world.run(minute)
    a.fleet.groups.kill('g')
    b.start()
    await world.run(5 * minute)
    assert.deepEqual([events(), a.fleet.schedules.names(), a.core.residents.count], [[], [], 0])
  })

  it('is replaced only under a name that was chosen', async () => {
    const { world, a } = await network('a')
    const set = (terms = {}) =>
      a.fleet.schedules.set(orderFor(world, Job, 0, terms), { cron: '@daily', tz: 'UTC' })
    assert.deepEqual([set(), set(), set({ name: 'Job' })], ['Job', 'Job-2', 'Job'])
    assert.deepEqual(a.fleet.schedules.names(), ['Job', 'Job-2'])
  })
})
