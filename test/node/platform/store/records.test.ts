import assert from 'node:assert/strict'
import fc from 'fast-check'
import { frozenCopy } from '../../../../crypto/frozen.ts'
import { pack, unpackTrusted } from '../../../../crypto/packing.ts'
import { KiB, storeLimits } from '../../../../node/limits.ts'
import { Scene } from './scene.ts'

describe('a record', () => {
  const scene = Scene.forEachTest()

  it('reads the same from memory as from the disk', () => {
    const key = fc.oneof(fc.string(), fc.constant('__proto__'))
    const values = [fc.string(), fc.integer(), fc.uint8Array(), fc.constantFrom(null, undefined)]
    const record = fc.object({ key, values })
    const isAlike = value => assert.deepEqual(frozenCopy(value), unpackTrusted(pack(value)))
    fc.assert(fc.property(record, isAlike), { seed: 1, numRuns: 300 })
  })

  it('can be changed neither by its writer nor by a reader', async () => {
    const written = { list: [1] }
    scene.store.set('key', written)
    written.list.push(2)
    const change = () => (scene.store.get('key') as typeof written).list.push(3)

    assert.throws(change, TypeError)
    await scene.reopen()
    assert.throws(change, TypeError)
    assert.deepEqual(scene.store.get('key'), { list: [1] })
  })

  it('never reaches the disk if it is gone before its batch is written', async () => {
    assert.equal(scene.store.get('brief'), undefined)
    scene.store.set('brief', 1)
    scene.store.set('brief', undefined)
    scene.store.set('lasting', 1)
    await scene.store.durable()

    assert.deepEqual(scene.batches, [['lasting']])
  })

  it('is not taken for its older value when it moves between the caches, or outgrows both', async () => {
    const large = 'x'.repeat(storeLimits.cachedRecordBytes + KiB)
    const huge = 'x'.repeat(storeLimits.cachedLargeBytes + KiB)
    for (const value of ['small', large, 'small', huge, large, huge, large, undefined]) {
      scene.store.set('key', value)
      await scene.store.durable()
      assert.equal(scene.store.get('key'), value)
    }
  })

  it('is not pushed out of memory before it is written, nor left there by a step that failed', async () => {
    const { store } = scene
    const keys = Array.from({ length: 200 }, (_, at) => `key${at}`)
    const filler = 'x'.repeat(storeLimits.cachedBytes / 50)
    for (const key of keys) store.set(key, filler)
    await store.durable()
    const held = scene.holdNextWrite()
    store.set('key0', 'being written')
    const write = await held
    store.set('key1', 'open')
    const failing = () => {
      for (const key of keys) store.set(key, 'taken back')
      throw new Error('no')
    }
    assert.throws(() => store.atomically(failing))

    const expected = ['being written', 'open', ...keys.slice(2).map(() => filler)]
    const read = () => keys.map(key => scene.store.get(key))
    assert.deepEqual([read(), read()], [expected, expected])
    write.finish()
    await scene.reopen()
    assert.deepEqual(read(), expected)
  })

  it('reaches the disk although nothing waits for it', async () => {
    const held = scene.holdNextWrite()
    scene.store.set('key', 1)
    ;(await held).finish()

    assert.deepEqual(scene.batches, [['key']])
  })

  it('is not held back for long by writes that were expected and never came', async () => {
    scene.store.expectWrites()
    scene.store.set('key', 1)
    await scene.store.durable()

    assert.deepEqual(scene.batches, [['key']])
  })
})
