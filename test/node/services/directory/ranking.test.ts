import assert from 'node:assert/strict'
import fc from 'fast-check'
import { rank } from '../../../../node/services/directory/ranking.ts'

const peers = ['a', 'b', 'c', 'd']
const match = (name: string, version: string, score: number) => ({
  name,
  version,
  description: '',
  score,
  filesHash: 'same',
  addedBy: 'a',
})
const terms = { limit: 5, eachVersion: false, copiesOf: () => [] }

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
  const visit = (peer: string) => {
    const here = held.filter(({ holders }) => holders.includes(peer))
    return here
      .filter(({ name }) => bestNames(here, limit).includes(name))
      .map(({ name, version, score }) => ({ ...match(name, version, score), peer }))
  }
  return rank(route.flatMap(visit), { ...terms, limit }).results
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
    const held = [
      { ...match('p', '1.2.0', 3), peer: 'a' },
      { ...match('q', '1.0.0', 2), peer: 'a' },
      { ...match('p', '1.10.0', 1), peer: 'b' },
    ]
    assert.deepEqual(rank(held, terms).results[0], {
      ...match('p', '1.10.0', 3),
      peers: ['b'],
      addedBy: ['a'],
      otherVersions: [{ version: '1.2.0', filesHash: 'same', peers: ['a'], addedBy: ['a'] }],
    })
  })

  it('never gives a peer as the holder of files that it does not have', () => {
    const copies = fc.uniqueArray(
      fc.record({ peer: fc.constantFrom(...peers), filesHash: fc.constantFrom('x', 'y', 'z') }),
      { selector: ({ peer }) => peer, minLength: 1 },
    )
    const property = fc.property(copies, copies => {
      const held = copies.map(copy => ({ ...match('p', '1.0.0', 1), ...copy }))
      const { results } = rank(held, { ...terms, limit: 1 })
      const holdersOf = hash => copies.filter(it => it.filesHash === hash).map(it => it.peer)
      assert.equal(results.length, new Set(copies.map(it => it.filesHash)).size)
      for (const { filesHash, peers, conflicts = [] } of results) {
        assert.deepEqual(peers, holdersOf(filesHash).sort())
        assert.equal(conflicts.length, results.length - 1)
      }
    })
    fc.assert(property, { seed: 4, numRuns: 200 })
  })
})
