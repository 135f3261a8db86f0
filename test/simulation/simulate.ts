// One seed: a network, a stormy while, and then calm until everything has settled.

import type { Kernel } from '../../node/kernel/kernel.ts'
import { day, minute, second } from '../../node/limits.ts'
import { playJourneys } from './journeys.ts'
import { Referee } from './rules/referee.ts'
import { Disaster, type DisasterKind } from './workload/disaster.ts'
import { Faults } from './workload/faults.ts'
import { Operator } from './workload/operator.ts'
import type { Script } from './workload/roamer.ts'
import type { Machine } from './world/machine.ts'
import { erraticPace, steadyPace } from './world/pace.ts'
import { Random } from './world/random.ts'
import { World } from './world/world.ts'

export interface Options {
  trace?(line: string): void
  /** Is given each core before it starts. */
  tamper?(core: Kernel, machine: Machine): void
  /** In place of the one that the seed picks. */
  disaster?: DisasterKind
  /** Runs journeys and their steps in place of classes. */
  journeys?: boolean
}

export type Tally = Record<'steps' | 'turns' | 'hops' | 'messages' | 'faults' | 'disasters', number>

/** Shorter than the time between sweeps, which would hide an agent that nobody wakes. */
const settlingMs = 7 * minute

/** Rejects with the broken rule, the seed and the command that replays it. */
export async function simulate(seed: number, options: Options = {}): Promise<Tally> {
  try {
    return await (options.journeys ? playJourneys : play)(new Random(seed), options)
  } catch (error) {
    const replay = `npm run simulate -- --seed ${seed}${options.disaster ? ` --disaster ${options.disaster}` : ''}${options.journeys ? ' --journeys' : ''} --trace`
    throw new Error(`Seed ${seed} failed. ${error.message}\nReplay it with: ${replay}`, {
      cause: error,
    })
  } finally {
    // A run never leaves the microtask queue, and the test runner needs its turn.
    await new Promise(setImmediate)
  }
}

async function play(random: Random, options: Options): Promise<Tally> {
  const { trace, tamper } = options
  const world = new World(random, ['a', 'b', 'c', 'd', 'e'].slice(0, random.between(3, 5)))
  const referee = new Referee(world)
  let hops = 0
  world.trace = trace
  world.on('booted', machine => tamper?.(machine.core, machine as Machine))
  world.on('delivered', ({ content }) => {
    if (content.body?.verdict?.kind === 'resumed') hops++
  })
  const skewMs = random.pick([0, 500, 20 * second, 300 * day])
  for (const machine of world.machines) {
    machine.skewMs = random.between(-skewMs, skewMs)
    machine.start()
  }
  await world.run(50)
  world.pace = erraticPace(random)

  const stormMs = random.between(5, 30) * second
  const picked = random.weighted<DisasterKind | undefined>([
    [7, undefined],
    [1, 'loss'],
    [1, 'restore'],
    [1, 'rollback'],
  ])
  const kind = options.disaster ?? picked
  const victim = random.pick(world.machines)
  // The agents of a home that is gone for good keep their reports for ever, so nothing would settle.
  const homes = kind === 'loss' ? world.othersThan(victim) : world.machines
  const script = scriptFor(world, referee)
  const operator = new Operator(world, referee, script, homes)
  const faults = new Faults(world, machine => machine === referee.gone)
  const disaster = kind && new Disaster(world, referee, operator, victim)
  for (let left = random.between(2, 4); left > 0; left--) operator.launch()
  for (let left = random.between(0, 8); left > 0; left--) {
    world.timeline.after(random.spread(50, stormMs), () => operator.meddle())
  }
  referee.times.slippedMs = () => faults.clocks.slippedMs
  faults.begin(stormMs)
  disaster?.schedule(kind!, stormMs)
  await world.run(stormMs)

  world.note(() => 'the faults stop')
  script.budget = 0
  world.pace = steadyPace()
  faults.end()
  if (script.longTimerMs) await sleepThrough(random.pick(homes), script.longTimerMs)
  await settle(world, referee, () => {
    operator.resumeAll()
    disaster?.recoverTheLost()
  })
  if (disaster) {
    const silent = operator.probeAll(random.pick(homes))
    await world.run(minute)
    if (silent.size > 0) throw new Error(`After the ${kind}, ${[...silent]} cannot be written to.`)
  }
  const { turns, mail } = referee
  const disasters = disaster ? 1 : 0
  return { steps: world.steps, turns, hops, messages: mail.count, faults: faults.count, disasters }
}

function scriptFor(world: World, { history }: Referee): Script {
  const { random } = world
  let last = 0
  return {
    random,
    budget: random.between(15, 45),
    restlessness: random.pick([0.2, 0.6, 0.9]),
    longTimerMs: random.chance(0.1) ? 2 * settlingMs : undefined,
    unique: () => ++last,
    fail: message => world.fail(message),
    someone: () => (random.chance(0.97) && random.pick(history.all())?.name) || 'Nobody1@a',
  }
}

/** A timer that did not count this pause would be too late to settle. */
async function sleepThrough(machine: Machine, durationMs: number): Promise<void> {
  await machine.world.run(5 * second)
  machine.pause()
  await machine.world.run(durationMs)
  machine.resume()
}

async function settle(world: World, referee: Referee, tidy: () => void): Promise<void> {
  const deadline = world.timeline.now + settlingMs
  for (;;) {
    await world.run(30 * second)
    const outstanding = referee.outstanding()
    if (outstanding.length === 0) return
    if (world.timeline.now >= deadline) throw new Error(`Not settled: ${outstanding.join('; ')}.`)
    tidy()
  }
}
