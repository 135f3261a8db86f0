import assert from 'node:assert/strict'
import fc from 'fast-check'
import { isSettled, mergeSettled, nothingSettled } from '../../migration/settled.ts'
import { seeded } from '../crypto/mutations.ts'

const ids = [0, 1, 2, 3, 4, 5, 6, 7, 8]
const notices = fc.record({ below: fc.nat(8), except: fc.subarray(ids) })

describe('settled transfers', () => {
  it('are those below the mark that are not named as open', () => {
    assert.deepEqual(
      ids.filter(id => isSettled({ below: 4, except: [2] }, id)),
      [0, 1, 3],
    )
  })

  it('merge into just what some notice has settled, in any order of notices', () => {
    const property = fc.property(fc.array(notices, { maxLength: 5 }), all => {
      const merged = all.reduce(mergeSettled, nothingSettled)
      assert.deepEqual(
        ids.filter(id => isSettled(merged, id)),
        ids.filter(id => all.some(notice => isSettled(notice, id))),
      )
    })
    fc.assert(property, seeded)
  })

  it('never grow a longer list of exceptions than one notice had', () => {
    const property = fc.property(notices, notices, (one, other) => {
      const longest = Math.max(one.except.length, other.except.length)
      assert.ok(mergeSettled(one, other).except.length <= longest)
    })
    fc.assert(property, seeded)
  })
})
