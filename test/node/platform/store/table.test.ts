import assert from 'node:assert/strict'
import { keyOf, Table } from '../../../../node/platform/store/table.ts'
import { Scene } from './scene.ts'

describe('a table', () => {
  const scene = Scene.forEachTest()

  it('lists one group in the order of its numbers, without its neighbours', async () => {
    const table = new Table<number>(scene.store, 'mail')
    const counts = [0, 9, 35, 36, 2 ** 32, Number.MAX_SAFE_INTEGER]
    for (const count of counts.toReversed()) table.put(keyOf('a', count), count)
    table.put(keyOf('ab', 1), -1)
    new Table(scene.store, 'mail-span').put(keyOf('a', 1), -1)
    const listed: number[] = []
    for await (const [, count] of table.within('a')) listed.push(count)
    assert.deepEqual(listed, counts)
  })

  it('names a record that should be there and is not', () => {
    const table = new Table<number>(scene.store, 'count')
    table.put('zero', 0)
    assert.equal(table.require('zero'), 0)
    assert.throws(() => table.require('one'), /lacks "count\/one"/)
  })
})
