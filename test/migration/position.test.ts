import assert from 'node:assert/strict'
import fc from 'fast-check'
import { isNewer } from '../../migration/position.ts'
import { seeded } from '../crypto/mutations.ts'

const positions = fc.record({
  born: fc.nat(2),
  epoch: fc.nat(2),
  hop: fc.nat(2),
  ended: fc.boolean(),
  peer: fc.constantFrom('a', 'b'),
})

describe('positions', () => {
  it('rank by birth, then epoch, then hop, then having ended', () => {
    const first = { born: 0, epoch: 0, hop: 0, ended: false, peer: 'a' }
    const steps = [{}, { ended: true }, { hop: 9 }, { epoch: 9 }, { born: 1 }]
    const rising = steps.map(step => ({ ...first, ...step }))
    for (const [at, position] of rising.entries()) assert.ok(isNewer(position, rising[at - 1]))
  })

  it('put just one of two first, unless they differ in nothing but the peer', () => {
    const property = fc.property(positions, positions, (one, other) => {
      const isSame = (['born', 'epoch', 'hop', 'ended'] as const).every(f => one[f] === other[f])
      assert.equal(isNewer(one, one), false)
      assert.equal(Number(isNewer(one, other)) + Number(isNewer(other, one)), isSame ? 0 : 1)
    })
    fc.assert(property, seeded)
  })

  it('are ordered transitively', () => {
    const property = fc.property(positions, positions, positions, (a, b, c) => {
      if (isNewer(a, b) && isNewer(b, c)) assert.ok(isNewer(a, c))
    })
    fc.assert(property, seeded)
  })
})
