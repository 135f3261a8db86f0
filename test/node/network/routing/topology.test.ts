import assert from 'node:assert/strict'
import fc from 'fast-check'
import { hashOf } from '../../../../crypto/hash.ts'
import { bestFirst, isSpare, reachedFrom } from '../../../../node/network/routing/topology.ts'

type Edge = [string, string]

const keysOf = (count: number, salt: number) =>
  Array.from({ length: count }, (_, at) =>
    Buffer.from(hashOf(`${salt} ${at}`), 'hex').toString('base64url'),
  )

const graphOf = (edges: Edge[]) => (peer: string) =>
  edges.flatMap(([one, other]) => (one === peer ? other : other === peer ? one : []))

describe('the graph of standing links', () => {
  it('stays in one piece when every spare link is dropped at once', () => {
    const pairs = fc.array(fc.tuple(fc.nat(11), fc.nat(11)), { minLength: 10, maxLength: 40 })
    let dropped = 0
    const property = fc.property(pairs, fc.nat(), (pairs, salt) => {
      const keys = keysOf(12, salt)
      const edges = pairs.filter(([a, b]) => a !== b).map(([a, b]): Edge => [keys[a]!, keys[b]!])
      const kept = edges.filter(([one, other]) => !isSpare(one, other, graphOf(edges)))
      dropped += edges.length - kept.length
      assert.deepEqual(reachedFrom(keys[0]!, graphOf(kept)), reachedFrom(keys[0]!, graphOf(edges)))
    })
    fc.assert(property, { seed: 1, numRuns: 50 })
    assert.ok(dropped > 0)
  })

  it('joins 256 peers that pick six each, and burdens none with many more', () => {
    const keys = keysOf(256, 1)
    const links = new Map(keys.map(key => [key, new Set<string>()]))
    for (const key of keys) {
      const others = keys.filter(other => other !== key)
      for (const picked of bestFirst(key, others).slice(0, 6)) {
        links.get(key)!.add(picked)
        links.get(picked)!.add(key)
      }
    }
    assert.equal(reachedFrom(keys[0]!, peer => links.get(peer)!).size, keys.length)
    assert.ok([...links.values()].every(({ size }) => size <= 18))
  })
})
