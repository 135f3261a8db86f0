import assert from 'node:assert/strict'
import fc from 'fast-check'
import { planItineraries } from '../../../../agents/apps/packages/built-in/itinerary.ts'

describe('the plan of a search', () => {
  it('has every peer once and no idle agent, whatever the summaries say', () => {
    const sizes = fc.array(fc.nat(3000), { minLength: 1, maxLength: 20 })
    const property = fc.property(sizes, fc.integer({ min: 1, max: 32 }), (sizes, agents) => {
      const loads = sizes.map((packages, at) => ({ peer: `p${at}`, packages }))
      const plan = planItineraries(loads, 'p0', agents)
      assert.deepEqual(plan.flat().sort(), loads.map(({ peer }) => peer).sort())
      assert.equal(plan.length, Math.min(agents, loads.length))
      assert.ok(plan.every(itinerary => itinerary.length > 0))
      assert.equal(plan[0]![0], 'p0')
    })
    fc.assert(property, { seed: 1, numRuns: 200 })
  })

  it('leaves a large warehouse to an agent of its own', () => {
    const sizes = Object.entries({ a: 5, b: 10, c: 2000, d: 20 })
    const loads = sizes.map(([peer, packages]) => ({ peer, packages }))
    assert.deepEqual(planItineraries(loads, 'a', 2), [['a', 'd', 'b'], ['c']])
  })
})
