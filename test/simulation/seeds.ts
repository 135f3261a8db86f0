import assert from 'node:assert/strict'
import { simulate } from './simulate.ts'

/** Rules are easy to keep in a world where nothing happens. */
const leastPerSeed = { hops: 5, messages: 20, faults: 3, disasters: 0.01 }

export async function assertSeedsPass(first: number, last: number) {
  const tallies = []
  for (let seed = first; seed <= last; seed++) tallies.push(await simulate(seed))

  for (const [what, least] of Object.entries(leastPerSeed)) {
    const total = tallies.reduce((sum, tally) => sum + tally[what], 0)
    assert.ok(total >= least * tallies.length, `only ${total} ${what}`)
  }
}
