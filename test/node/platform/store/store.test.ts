import assert from 'node:assert/strict'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { Scene } from './scene.ts'

describe('the store', () => {
  const scene = Scene.forEachTest()
  const set = (key: string, text = key) => scene.store.set(key, Buffer.from(text))
  const get = (key: string) => {
    const bytes = scene.store.get(key)
    return bytes && Buffer.from(bytes).toString()
  }
  const failing = (work: () => void) => {
    const attempt = () => {
      work()
      throw new Error('on purpose')
    }
    assert.throws(() => scene.store.atomically(attempt), /on purpose/)
  }

  it('commits one step as one batch, and all that comes meanwhile as the next', async () => {
    set('a')
    set('b')
    const write = await scene.holdNextWrite()
    set('c')
    await nextTurn()
    set('d')
    await nextTurn()
    assert.equal(scene.batches.length, 1)
    write.finish()
    await scene.store.durable()
    assert.deepEqual(scene.batches, [
      ['a', 'b'],
      ['c', 'd'],
    ])
  })

  it('runs what waits for a commit after the outermost step, and never after a rollback', () => {
    const { store } = scene
    const done: string[] = []
    const later = (name: string) => store.afterCommit(() => done.push(name))

    store.atomically(() => {
      later('first')
      failing(() => later('inner, taken back'))
      store.atomically(() => later('second'))
      assert.deepEqual(done, [])
    })
    failing(() => store.atomically(() => later('outer, taken back')))
    later('outside')

    assert.deepEqual(done, ['first', 'second', 'outside'])
  })

  it('keeps a commit, and the actions behind, when one of its actions throws', () => {
    const { store } = scene
    const heard: unknown[] = []
    store.onFault = error => void heard.push((error as Error).message)

    store.atomically(() => {
      set('a')
      store.afterCommit(() => assert.fail('on purpose'))
      store.afterCommit(() => heard.push('behind'))
    })

    assert.deepEqual([get('a'), heard], ['a', ['on purpose', 'behind']])
  })

  it('reads the newest write, whether it is waiting, being written or on disk', async () => {
    for (const key of ['a', 'b', 'c', 'd']) set(key, 'on disk')
    await scene.store.durable()
    for (const key of ['b', 'c']) set(key, 'being written')
    scene.store.set('d', undefined)
    const write = await scene.holdNextWrite()
    set('c', 'waiting')
    const read = ['a', 'b', 'c', 'd'].map(get)
    write.finish()
    assert.deepEqual(read, ['on disk', 'being written', 'waiting', undefined])
  })

  it('calls waiters in order, and none before the writes ahead of it are on disk', async () => {
    const called: string[] = []
    const wait = (name: string) => scene.store.whenDurable(() => called.push(name))
    wait('before the write')
    set('a')
    scene.store.whenDurable(() => wait('from a waiter'))
    wait('after the write')
    const write = await scene.holdNextWrite()
    wait('during the write')
    await nextTurn()
    assert.deepEqual(called, [])
    write.finish()
    await scene.store.durable()
    assert.deepEqual(called, [
      'before the write',
      'after the write',
      'during the write',
      'from a waiter',
    ])
    assert.deepEqual(scene.batches, [['a']])
  })

  it('calls the waiters behind one that throws', async () => {
    const faults: unknown[] = []
    const fault = new Error('faulty waiter')
    scene.store.onFault = error => faults.push(error)
    scene.store.whenDurable(() => assert.fail(fault))
    await scene.store.durable()
    assert.deepEqual(faults, [fault])
  })

  it('takes back the writes and the waiters of work that throws', async () => {
    const called: string[] = []
    set('stored')
    await scene.store.durable()
    set('waiting')
    scene.store.whenDurable(() => called.push('kept'))
    failing(() => {
      scene.store.set('stored', undefined)
      set('waiting', 'changed')
      set('waiting', 'changed again')
      set('new')
      scene.store.whenDurable(() => called.push('taken back'))
    })
    assert.deepEqual(await scene.storedKeys(), ['stored', 'waiting'])
    assert.equal(get('waiting'), 'waiting')
    assert.deepEqual(called, ['kept'])
  })

  it('takes back inner work by itself, and also with the work around it', async () => {
    scene.store.atomically(() => {
      set('a')
      failing(() => set('b'))
      set('c')
    })
    failing(() => scene.store.atomically(() => set('d')))
    assert.deepEqual(await scene.storedKeys(), ['a', 'c'])
  })

  it('acknowledges and stores nothing more once the disk has failed', async () => {
    const refusal = { code: 'disk', message: /cannot write to its disk \(no space left\)/ }
    set('acknowledged')
    await scene.store.durable()
    set('being written')
    const first = assert.rejects(scene.store.durable(), refusal)
    const write = await scene.holdNextWrite()
    set('waiting')
    const second = assert.rejects(scene.store.durable(), refusal)
    write.fail(new Error('no space left'))
    await Promise.all([first, second])
    set('later')
    await assert.rejects(scene.store.durable(), refusal)
    assert.deepEqual(scene.failures, [scene.store.failure])
    await scene.reopen()
    assert.deepEqual(await scene.storedKeys(), ['acknowledged'])
  })

  it('stores what is waiting when it closes, and has it after reopening', async () => {
    set('deleted')
    await scene.store.durable()
    scene.store.set('deleted', undefined)
    set('empty', '')
    set('kept')
    const closed = scene.store
    await scene.reopen()
    assert.deepEqual(['deleted', 'empty', 'kept'].map(get), [undefined, '', 'kept'])
    await assert.rejects(closed.durable(), { code: 'unreachable' })
  })
})
