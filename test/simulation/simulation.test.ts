import assert from 'node:assert/strict'
import { assertSeedsPass } from './seeds.ts'
import { simulate } from './simulate.ts'

describe('the simulator', () => {
  it('keeps every rule, and settles, for seeds 1 to 15', () => assertSeedsPass(1, 15))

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
