// One seed of journeys under the simulator's faults. Their own word is held against what their steps did.
import assert from 'node:assert/strict'
import { z } from 'zod'
import { encode } from '../../agents/formats/state-codec.ts'
import { AreError } from '../../node/errors.ts'
import { giveOrder } from '../../node/kernel/management/control.ts'
import { launch } from '../../node/kernel/management/launch.ts'
import { defineMethod } from '../../node/kernel/turns/services.ts'
import { minute, second } from '../../node/limits.ts'
import { Peer } from './scene.ts'
import type { Options, Tally } from './simulate.ts'
import { Faults } from './workload/faults.ts'
import { type Order, planFor, traveller } from './workload/traveller.ts'
import { erraticPace, steadyPace } from './world/pace.ts'
import type { Random } from './world/random.ts'
import { World } from './world/world.ts'

const leftovers = /^(journal|pending-step|step-cancellation|step-bundle|resident\/|timer|urgent)/

export async function playJourneys(random: Random, { trace, tamper }: Options): Promise<Tally> {
  const world = new World(random, ['a', 'b', 'c', 'd'].slice(0, random.between(3, 4)), Peer)
  const peers = world.machines as Peer[]
  const tally = { steps: 0, turns: 0, hops: 0, messages: 0, faults: 0, disasters: 0 }
  /** Where each order's change was begun, once for each time. */
  const changes = new Map<number, string[]>()
  world.trace = trace
  world.on('booted', machine => {
    const job = (change: boolean) =>
      defineMethod({
        kind: 'job',
        level: 'member',
        args: z.tuple([z.int(), z.number()]),
        changes: () => change,
        run([id, ms]) {
          if (change) changes.set(id, [...(changes.get(id) ?? []), machine.name])
          return new Promise(resolve => machine.after(ms, () => resolve(machine.name)))
        },
      })
    machine.core.services.set('world', { look: job(false), change: job(true) })
    machine.core.onFailedTurn = (agent, _, error) => world.fail(`${agent} failed: ${error.message}`)
    tamper?.(machine.core, machine as Peer)
  })
  world.on('turnBegins', (_, { name, event }) => {
    tally.turns++
    if (event.kind === 'arrival' && event.method) tally.hops++
    if (peers.filter(peer => peer.runs(name)).length > 1)
      world.fail(`One of each: ${name} runs twice.`)
  })
  for (const peer of peers) peer.start()
  await world.run(50)

  const orders: Order[] = []
  const names = peers.map(({ name }) => name)
  const journeys = Array.from({ length: random.between(2, 3) }, () => {
    const home = random.pick(peers)
    const plan = planFor(random, names, orders)
    const name = launch(home.core, {
      content: { code: world.codeFor(traveller), resources: [] },
      exportName: 'default',
      className: 'Traveller',
      editions: [{ exportName: 'default', version: 0, isJourney: true }],
      args: encode({ plan, done: 0 }),
    })
    return { home, name, plan, isKilled: false }
  })
  await world.run(50)

  const command = ({ home, name }, order) => {
    if (!home.listener || !home.core.clock.isSettled) return
    giveOrder(home.core, name, order).catch(
      error => error instanceof AreError || world.fail(error.stack),
    )
  }
  const stormMs = random.between(10, 60) * second
  for (let left = random.between(0, 6); left > 0; left--) {
    world.timeline.after(random.spread(50, stormMs), () => {
      const journey = random.pick(journeys)
      const kind = random.weighted([
        [4, 'move'],
        [2, 'suspend'],
        [3, 'resume'],
        [0.5, 'kill'],
      ])
      journey.isKilled ||= kind === 'kill'
      command(journey, { kind, peer: random.pick(names) })
    })
  }
  world.pace = erraticPace(random)
  const faults = new Faults(world, () => false)
  faults.begin(stormMs)
  await world.run(stormMs)
  world.pace = steadyPace()
  faults.end()
  const unended = () => journeys.filter(({ home, name }) => !home.core.dock.outcomes.has(name))
  for (let round = 0; round < 14 && unended().length > 0; round++) {
    await world.run(30 * second)
    for (const journey of unended()) command(journey, { kind: 'resume' })
  }
  assert.deepEqual(
    unended().map(({ name }) => name),
    [],
    'Not settled.',
  )
  // Whatever was given up has had time to act after all.
  await world.run(2 * minute)

  const told = new Map<number, string>()
  for (const { home, name, plan, isKilled } of journeys) {
    const events = home.eventsOf(name)
    const numbers = events.map(({ number }) => number)
    assert.deepEqual(
      numbers,
      [...numbers.keys()],
      `Events: those of ${name} are not once and in order.`,
    )
    if (!isKilled) assert.equal(await home.resultOf(name), plan.length)
    if (!isKilled) assert.equal(events.length, plan.length)
    for (const [id, outcome] of events.flatMap(event => event.outcomes)) told.set(id, outcome)
  }
  for (const order of orders) checkOrder(order, changes.get(order.id) ?? [], told.get(order.id))
  for (const { name, disk, core } of peers) {
    const left = [...disk.entries.keys()].filter(key => leftovers.test(key))
    assert.deepEqual([left, core.stepHost.runs.size], [[], 0], `${name} has something left.`)
  }
  return { ...tally, steps: world.steps, messages: told.size, faults: faults.count }
}

/** `outcome` is the peer that answered, or a code. It is absent if the body never learned one. */
function checkOrder({ id, peer, changes, retries }: Order, changedAt: string[], outcome?: string) {
  const what = `Steps: ${id} was told ${outcome}, and changed [${changedAt}].`
  assert.ok(changedAt.length <= 1 + retries, `${what} That is more often than asked.`)
  assert.ok(!peer || changedAt.every(at => at === peer), `${what} That is not its peer.`)
  if (outcome === 'unreachable' || outcome === 'timeout')
    assert.ok(changedAt.length <= retries, `${what} It should have changed nothing.`)
  else if (outcome === 'interrupted') assert.ok(changes, `${what} It only reads.`)
  else if (outcome !== undefined) {
    assert.ok(outcome === (peer ?? outcome) && outcome.length === 1, what)
    assert.ok(!changes || changedAt.includes(outcome), what)
  }
}
