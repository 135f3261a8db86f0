import assert from 'node:assert/strict'
import fc from 'fast-check'
import semver from 'semver'
import { rank } from '../../../../../node/apps/packages/directory/ranking.ts'
import { Tally } from '../../../../../node/apps/packages/directory/tally.ts'

const peers = ['a', 'b', 'c', 'd']
const match = (name: string, version: string, score: number) => ({
  name,
  version,
  description: '',
  score,
  filesHash: 'same',
  addedBy: 'a',
  addedAt: 1,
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
  const heldAt = (peer: string) =>
    held
      .filter(({ holders }) => holders.includes(peer))
      .map(({ name, version, score }) => ({ ...match(name, version, score), peer }))
  const library = {
    lookUp: () => name => route.flatMap(heldAt).filter(it => it.name === name),
    offers: () => true,
    searchSummaries: async () => [],
  }
  const parts = { here: 'home', warehouse: { versions: () => [] }, library }
  const tally = new Tally(parts, { words: 'any' }, limit)
  const ask = (peer: string, names = bestNames(heldAt(peer), limit + 1)) => {
    const matches = heldAt(peer).filter(({ name }) => names.includes(name))
    tally.take({ kind: 'found', peer, matches, withheld: [] })
  }
  for (const peer of route) {
    ask(peer)
    tally.take({ kind: 'visited', peer })
  }
  const gaps = tally.gaps()
  for (const peer of gaps?.peers ?? []) ask(peer, gaps!.names)
  return tally.answer()
}

describe('the ranking of a search', () => {
  it('is that of one warehouse, whoever holds what and in whatever order they are asked', async () => {
    const property = fc.asyncProperty(holdings, itinerary, limits, async (held, route, limit) => {
      const { results, more } = await search(held, route, limit)
      assert.deepEqual(
        results.map(({ name }) => name),
        bestNames(held, limit),
      )
      assert.equal(more, bestNames(held, Infinity).length > limit)
    })
    await fc.assert(property, { seed: 2, numRuns: 300 })
  })

  it('names every version of a result and every holder, whatever the limit', async () => {
    const property = fc.asyncProperty(holdings, itinerary, limits, async (held, route, limit) => {
      for (const result of (await search(held, route, limit)).results) {
        const versions = held
          .filter(({ name }) => name === result.name)
          .sort((one, other) => semver.rcompare(one.version, other.version))
        assert.deepEqual(
          [result, ...result.otherVersions].map(({ version, peers }) => [version, peers]),
          versions.map(({ version, holders }) => [version, holders]),
        )
      }
    })
    await fc.assert(property, { seed: 3, numRuns: 300 })
  })

  it('drops files that their adder has replaced, and calls that no conflict', () => {
    const cached = { ...match('p', '1.0.0', 1), peer: 'b' }
    const replacement = { ...cached, filesHash: 'new', addedAt: 2, peer: 'a' }
    assert.deepEqual(
      rank([cached, replacement], terms).results.map(it => [it.peers, it.conflicts]),
      [[['a'], undefined]],
    )
  })

  it('shows the newest version of a name, in the place of its best', () => {
    const held = [
      { ...match('p', '1.2.0', 3), peer: 'a' },
      { ...match('q', '1.0.0', 2), peer: 'a' },
      { ...match('p', '1.10.0', 1), peer: 'b' },
    ]
    const { addedAt: _, ...newest } = match('p', '1.10.0', 3)
    assert.deepEqual(rank(held, terms).results[0], {
      ...newest,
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
