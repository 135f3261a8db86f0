import assert from 'node:assert/strict'
import fc from 'fast-check'
import { tagOf, tagsIn } from '../../../../../agents/apps/packages/formats/shares.ts'
import { hashOf } from '../../../../../crypto/hash.ts'
import { Sharing } from '../../../../../node/apps/packages/directory/sharing.ts'

const peers = ['a', 'b', 'c', 'd']
const all = peers.flatMap(peer =>
  ['p', 'q', 'r', 's'].map(name => ({ peer, name, version: '1.0.0', filesHash: hashOf(name) })),
)

function namesTried(believed: typeof all, held: typeof all, failing: string[], maxChars: number) {
  const sharing = new Sharing(maxChars)
  const searched = held.filter(({ peer }) => !failing.includes(peer))
  const first = sharing.begin(believed)
  const tried = searched.filter(it => !tagsIn(first[it.peer]?.except ?? '').has(tagOf(it)))
  for (let shares = sharing.repeat(searched); shares; shares = sharing.repeat(searched))
    tried.push(...searched.filter(it => tagsIn(shares[it.peer]?.only ?? '').has(tagOf(it))))
  return {
    tried: tried.map(it => it.name).sort(),
    wanted: [...new Set(searched.map(it => it.name))].sort(),
  }
}

describe('the shares of a search by example', () => {
  it('have each version tried exactly once, also when its trier fails', () => {
    const property = fc.property(fc.subarray(all), fc.subarray(peers), (held, failing) => {
      const { tried, wanted } = namesTried(held, held, failing, Infinity)
      assert.deepEqual(tried, wanted)
    })
    fc.assert(property, { seed: 18 })
  })

  it('leave nothing out when summaries are wrong or too large to tell', () => {
    const given = fc.tuple(fc.subarray(all), fc.subarray(all), fc.subarray(peers), fc.nat(150))
    const property = fc.property(given, terms => {
      const { tried, wanted } = namesTried(...terms)
      assert.deepEqual([...new Set(tried)], wanted)
    })
    fc.assert(property, { seed: 18, numRuns: 500 })
  })
})
