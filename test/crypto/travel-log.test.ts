import assert from 'node:assert/strict'
import { hashOf } from '../../crypto/hash.ts'
import { peerSigner } from '../../crypto/keys.ts'
import { pack } from '../../crypto/packing.ts'
import { breakBetween, linkOf, signedTravelEntry } from '../../crypto/travel-log.ts'

const [a, b, c] = [1, 2, 3].map(fill => peerSigner(Buffer.alloc(32, fill)))
const link = (signer, entry) => linkOf(signedTravelEntry.sign(signer, entry))
const agent = { kind: 'move', name: 'X1@a', born: 1, epoch: 0, at: 0 }
const first = link(a, { ...agent, hop: 1, next: b.publicKey, stateOut: hashOf('at a') })
const second = {
  ...agent,
  hop: 2,
  next: c.publicKey,
  stateIn: hashOf('at a'),
  stateOut: hashOf('at b'),
  previous: hashOf(first.signed.bytes),
}
const end = { ...second, kind: 'end', hop: 1, next: b.publicKey }

describe('an entry of a travel log', () => {
  it('follows the one before with a move or an end', () => {
    assert.equal(breakBetween(first, link(b, second)), undefined)
    assert.equal(breakBetween(first, link(b, end)), undefined)
  })

  it('says what breaks the chain', () => {
    const breaks = [
      [{ name: 'Y1@a' }, /changes agents/],
      [{ born: 2 }, /changes agents/],
      [{ epoch: 1 }, /changes agents/],
      [{ hop: 3 }, /miscounts hops/],
      [{ next: b.publicKey }, /miscounts hops/],
      [{ ...end, next: c.publicKey }, /miscounts hops/],
      [{ previous: hashOf('another') }, /does not follow/],
      [{ stateIn: hashOf('another') }, /not the state passed on/],
    ] as const

    for (const [change, reason] of breaks) {
      assert.match(breakBetween(first, link(b, { ...second, ...change })), reason)
    }
    assert.match(breakBetween(first, link(c, second)), /not given the agent/)
    assert.match(breakBetween(link(b, end), link(b, second)), /past an end/)
  })

  it('is only four bytes longer after a million hops', () => {
    const sizeAt = hop => pack(link(b, { ...second, hop }).signed).length

    assert.equal(sizeAt(1_000_000) - sizeAt(2), 4)
  })
})
