import assert from 'node:assert/strict'
import { admit, takenAfter } from '../../../../node/kernel/mail/filter.ts'

const letter = (seq: number, origin?: string, sentAt = 0) => ({ seq, origin, sentAt })
const at = (origin: string, hop = 0, epoch = 0) => ({ origin, epoch, position: { hop } })
const freshOf = (mark, sender, letters) => admit(mark, sender, letters).fresh.map(({ seq }) => seq)

describe('the duplicate filter', () => {
  it('goes on from a mark and letters of 0.2.0, with no loss and no repeat', () => {
    const old = { epoch: 0, seq: 2, sentAt: 0, number: 2 }
    const batch = [letter(1), letter(2), letter(3), letter(4, 's.5')]

    assert.deepEqual(freshOf(old, at('s.5', 5), batch), [3, 4])
    const mark = takenAfter(old, at('s.5', 5), batch.slice(0, 3))
    assert.deepEqual(freshOf(mark, at('t.6', 6), batch), [4])
  })

  it('takes a number again from another start, and the same letter never', () => {
    const mark = takenAfter(undefined, at('s.0'), [letter(1, 'r.0'), letter(2, 's.0')])
    const batch = [letter(1, 'r.0'), letter(2, 't.0')]

    assert.deepEqual(freshOf(mark, at('t.0'), batch), [2])
    assert.deepEqual(freshOf(takenAfter(mark, at('t.0'), batch), at('u.0'), batch), [])
  })

  it('takes a number again from the same start, if the letter was written later', () => {
    const mark = takenAfter(undefined, at('s.0'), [letter(1, 's.0', 10), letter(2, 's.0', 10)])

    assert.deepEqual(freshOf(mark, at('s.0'), [letter(1, 's.0', 10), letter(2, 's.0', 11)]), [2])
  })

  it('confirms nothing to a copy that has been overtaken', () => {
    const mark = takenAfter(undefined, at('s.3', 3, 1), [letter(1, 's.3')])

    for (const sender of [at('t.2', 2, 1), at('t.9', 9, 0)]) {
      const refusal = { through: 2, forgotten: true, fresh: [] }
      assert.deepEqual(admit(mark, sender, [letter(2, sender.origin)]), refusal)
    }
  })

  it('stays small however often the sender restarts or moves', () => {
    let mark
    for (let seq = 1; seq <= 100; seq++)
      mark = takenAfter(mark, at(`${seq}.0`), [letter(seq, `${seq}.0`)])
    assert.equal(mark.origins.length, 9)

    assert.equal(takenAfter(mark, at('s.1', 1), [letter(101, 's.1')]).origins!.length, 1)
  })
})
