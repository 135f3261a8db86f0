import assert from 'node:assert/strict'
import { storeLimits } from '../../../../node/limits.ts'
import { Random } from '../../../simulation/world/random.ts'
import { scene, steps } from './scene.ts'

/** It interprets its argument, so that one bundle serves every seed. */
const source = `${steps}
  export const echo = (host, text) => text
  export const double = (host, n) => 2 * n
  export const fail = (host, n) => { throw Object.assign(new Error('No ' + n), { code: n }) }
  let awaits = 0
  async function run(trip, [kind, ...rest]) {
    const all = () => rest.map(inner => run(trip, inner))
    awaits++
    switch (kind) {
      case 'step': return trip.at(rest[0], { double, fail, look }[rest[1]], rest[2])
      case 'each': return trip.each(trip.peers({ all: true }), double, rest[0])
      case 'map': return trip.map(double, rest)
      case 'sleep': return trip.sleep(rest[0])
      case 'go': await trip.go(rest[0]); return trip.here
      case 'emit': trip.emit([awaits, await run(trip, rest[0])]); return
      case 'draw': {
        const drawn = [Math.random(), Date.now(), crypto.randomUUID()]
        return (await trip.at(rest[0], echo, String(drawn))) === String(drawn)
      }
      case 'all': return (await Promise.allSettled(all())).map(({ value, reason }) => value ?? reason?.code)
      case 'race': return Promise.race([trip.at(rest[1], look, 1e7), run(trip, rest[0])])
      case 'loop': { const values = []; for (const inner of rest) values.push(await run(trip, inner)); return values }
      case 'try': try { return await run(trip, rest[0]) } catch (error) { return error.message } finally { await run(trip, rest[1]) }
    }
  }
  export default (trip, program) => run(trip, program).catch(error => error.message)`

/** Branches that run at once neither move nor emit, since their order may rightly vary. */
function programFor(random: Random, depth: number, isBranch = false): unknown[] {
  const peer = () => random.pick(['a', 'b', 'c'])
  const inner = (branch = isBranch) => programFor(random, depth - 1, branch)
  const some = (branch?: boolean) =>
    Array.from({ length: random.between(2, 3) }, () => inner(branch))
  const n = random.between(1, 99)
  const leaves = [
    () => ['step', peer(), random.pick(['double', 'double', 'look', 'look', 'fail']), n],
    () => ['step', peer(), 'double', n],
    () =>
      random.pick([
        ['each', n],
        ['map', n, n + 1],
        ['sleep', n],
        ['draw', peer()],
      ]),
    () => (isBranch ? ['sleep', n] : ['go', peer()]),
  ]
  const nodes = [
    () => ['all', ...some(true)],
    () => ['race', inner(), peer()],
    () => ['loop', ...some()],
    () => ['try', inner(), inner()],
    () => (isBranch ? inner() : ['emit', inner()]),
  ]
  return random.pick(depth === 0 ? leaves : nodes)()
}

async function play(program: unknown, crashes: boolean) {
  const { network, a, run } = await scene()
  const { world } = a.machine
  // Longer than a batch stays open, so that each turn reaches the disk by itself.
  world.pace.turnMs = () => 2 * storeLimits.unawaitedMs
  const turns = new Set<number>()
  world.on('turnBegins', (_, { counts }) => turns.add(counts.turns))
  let boots = 0
  world.on('synced', (machine, changes) => {
    if (!crashes || ![...changes].some(([key, value]) => key.startsWith('journal/') && value))
      return
    world.timeline.after(0, () => {
      boots++
      machine.crash()
      machine.start()
    })
  })
  const agent = await run(source, program)
  for (let waited = 0; waited < 60 && !a.machine.core.dock.outcomes.has(agent); waited++)
    await network.advance(5000)
  return { seen: [await a.result(agent), await a.events(agent)], turns: turns.size, boots }
}

describe('a random journey that is crashed at every await', () => {
  for (let seed = 1; seed <= Number(process.env.SEEDS ?? 6); seed++) {
    it(`gives the result and events of an undisturbed run (seed ${seed})`, async () => {
      const random = new Random(seed)
      const emitting = () => ['try', ['emit', programFor(random, 2)], ['emit', ['sleep', 1]]]
      const program = ['loop', emitting(), ['go', 'b'], emitting()]
      const [calm, crashed] = [await play(program, false), await play(program, true)]
      assert.deepEqual(crashed.seen, calm.seen)
      assert.ok(
        calm.seen[1].length >= 2 && crashed.boots >= crashed.turns - 1,
        `${crashed.boots} crashes in ${crashed.turns} turns`,
      )
    })
  }
})
