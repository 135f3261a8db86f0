import assert from 'node:assert/strict'
import { simulate } from './simulate.ts'

const seedsPerTest = 100

describe('the simulator', () => {
  for (const first of [1, 101, 201]) {
    it(`keeps every rule, and settles, for seeds ${first} to ${first + seedsPerTest - 1}`, async () => {
      const tallies = []
      for (let seed = first; seed < first + seedsPerTest; seed++) tallies.push(await simulate(seed))

      // Rules are easy to keep in a world where nothing happens.
      for (const [what, least] of Object.entries({ hops: 500, messages: 2000, faults: 300 })) {
        const total = tallies.reduce((sum, tally) => sum + tally[what], 0)
        assert.ok(total >= least, `only ${total} ${what}`)
      }
      assert.ok(tallies.some(tally => tally.disasters > 0))
    })
  }

  it('gives the same trace for the same seed, and another for the next', async () => {
    const traceOf = async seed => {
      const lines = []
      await simulate(seed, { trace: line => lines.push(line) })
      return lines
    }

    const [first, other, again] = [await traceOf(7), await traceOf(8), await traceOf(7)]

    assert.ok(first.some(line => line.endsWith('crashes')))
    assert.deepEqual(again, first)
    assert.notDeepEqual(other, first)
  })
})
