import assert from 'node:assert/strict'
import {
  errorOf,
  isErrorRecord,
  reasonLines,
  recordOf,
} from '../../../agents/formats/error-record.ts'

describe("an error's record", () => {
  it('gives the error again, through JSON', () => {
    const inner = Object.assign(new TypeError('no', { cause: { at: new Date(0) } }), { code: 7 })
    const error = new AggregateError([inner, 'plain'], 'all', { cause: inner })
    const copy = errorOf(JSON.parse(JSON.stringify(recordOf(error)))) as AggregateError
    assert.deepEqual([copy, copy.cause, copy.errors], [error, inner, [inner, 'plain']])
    assert.deepEqual(copy.errors[0].cause, { at: new Date(0) })
  })

  it('is bounded, and says where it was cut', () => {
    const loop = new AggregateError([], 'x'.repeat(5000))
    Object.assign(loop, { cause: loop, errors: Array(1000).fill(loop) })
    const record = recordOf(loop)
    assert.ok(isErrorRecord(record) && JSON.stringify(record).length < 30_000)
    assert.match(reasonLines(record).join('\n'), /more were left out/)
  })

  it('is told from a longer chain', () => {
    let record: object = { name: 'Error', message: '' }
    for (let n = 0; n < 100_000; n++) record = { name: 'Error', message: '', cause: record }
    assert.equal(isErrorRecord(record), false)
  })
})
