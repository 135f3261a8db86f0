import assert from 'node:assert/strict'
import { shortened } from '../../../agents/formats/shortened.ts'

describe('shortened text', () => {
  it('keeps to its length, and splits no character', () => {
    const all = [3, 4, 5, 6].map(chars => shortened('ab😀cd', chars))
    assert.deepEqual(all, ['ab…', 'ab…', 'ab😀…', 'ab😀cd'])
  })
})
