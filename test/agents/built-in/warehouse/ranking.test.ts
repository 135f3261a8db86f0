import assert from 'node:assert/strict'
import fc from 'fast-check'
import { merge, resultsOf } from '../../../../agents/built-in/warehouse/ranking.ts'

const peers = ['a', 'b', 'c', 'd']
const match = (name: string, version: string, score: number) => ({
  name,
  version,
  description: '',
  score,
})

/** Few names and few scores, so that ties and shared names are common. */
const holdings = fc.uniqueArray(
  fc.record({
    name: fc.constantFrom(...'pqrstuvw'),
    version: fc.constantFrom('1.2.0', '1.10.0', '2.0.0'),
    score: fc.integer({ min: 1, max: 4 }),
    holders: fc.subarray(peers, { minLength: 1 }),
  }),
  { selector: ({ name, version }) => `${name}@${version}`, size: 'medium' },
)
const itinerary = fc.shuffledSubarray(peers, { minLength: peers.length })
const limits = fc.integer({ min: 1, max: 9 })

/** The best names, as one warehouse ranks them. */
function bestNames(held: any[], limit: number): string[] {
  const ranked = held.toSorted(
    (one, other) => other.score - one.score || one.name.localeCompare(other.name),
  )
  return [...new Set(ranked.map(({ name }) => name))].slice(0, limit)
}

function search(held: any[], route: string[], limit: number) {
  const visit = (found, peer: string) => {
    const here = held.filter(({ holders }) => holders.includes(peer))
    const matches = here
      .filter(({ name }) => bestNames(here, limit).includes(name))
      .map(({ name, version, score }) => match(name, version, score))
    return merge(found, peer, matches, limit)
  }
  return resultsOf(route.reduce(visit, []))
}

describe('the ranking of a search', () => {
  it('is that of one warehouse, whoever holds what and in whatever order they are asked', () => {
    const property = fc.property(holdings, itinerary, limits, (held, route, limit) => {
      assert.deepEqual(
        search(held, route, limit).map(({ name }) => name),
        bestNames(held, limit),
      )
    })
    fc.assert(property, { seed: 2, numRuns: 500 })
  })

  it("names every holder of each result's best version", () => {
    const property = fc.property(holdings, itinerary, limits, (held, route, limit) => {
      for (const result of search(held, route, limit)) {
        const best = held.filter(
          ({ name, score }) => name === result.name && score === result.score,
        )
        assert.ok(best.length > 0)
        for (const { version, holders } of best) {
          const shown = [result, ...result.otherVersions].find(it => it.version === version)
          assert.deepEqual(shown?.peers, holders)
        }
      }
    })
    fc.assert(property, { seed: 3, numRuns: 500 })
  })

  it('shows the newest version of a name, in the place of its best', () => {
    const atA = merge([], 'a', [match('p', '1.2.0', 3), match('q', '1.0.0', 2)], 5)
    assert.deepEqual(resultsOf(merge(atA, 'b', [match('p', '1.10.0', 1)], 5))[0], {
      ...match('p', '1.10.0', 3),
      peers: ['b'],
      otherVersions: [{ version: '1.2.0', peers: ['a'] }],
    })
  })
})
