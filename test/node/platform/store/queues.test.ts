import assert from 'node:assert/strict'
import fc from 'fast-check'
import { Queues } from '../../../../node/platform/store/queues.ts'
import { seeded } from '../../../crypto/mutations.ts'
import { Scene } from './scene.ts'

const names = ['a', 'ab']
const steps = fc.record({
  kind: fc.oneof(
    { arbitrary: fc.constant('push'), weight: 12 },
    { arbitrary: fc.constant('shift'), weight: 8 },
    fc.constant('shiftWhile'),
    fc.constant('clear'),
  ),
  name: fc.constantFrom(...names),
  item: fc.string({ maxLength: 4 }),
})

describe('queues', () => {
  const scene = Scene.forEachTest()
  const open = () => new Queues<string>(scene.store, 'queue', item => item.length)

  it('behave like arrays, and leave no keys behind', async () => {
    const rounds = fc.array(fc.array(steps, { maxLength: 40, size: 'max' }), { maxLength: 3 })
    const property = fc.asyncProperty(rounds, async rounds => {
      const queues = open()
      const model: Record<string, string[]> = { a: [], ab: [] }
      for (const round of rounds) {
        for (const { kind, name, item } of round) {
          const items = model[name]
          if (kind === 'push') {
            queues.push(name, item)
            items.push(item)
          } else if (kind === 'shift') assert.equal(queues.shift(name), items.shift())
          else if (kind === 'shiftWhile') {
            const fits = (other, taken) => taken < 3 && other.length <= item.length
            const misfit = items.findIndex((other, at) => !fits(other, at))
            const taken = items.splice(0, misfit < 0 ? items.length : misfit)
            assert.deepEqual(queues.shiftWhile(name, fits), taken)
          } else {
            queues.clear(name)
            items.length = 0
          }
          assert.deepEqual([...queues.from(name)], items)
          assert.equal(queues.first(name), items[0])
          assert.equal(queues.length(name), items.length)
          assert.equal(queues.span(name).bytes, items.join('').length)
        }
        await scene.store.durable()
      }
      for (const name of names) queues.clear(name)
      assert.deepEqual(await scene.storedKeys(), [])
    })
    await fc.assert(
      property.beforeEach(() => scene.empty()),
      { ...seeded, numRuns: 60 },
    )
  })

  it('step over removed items when many are taken at once', () => {
    const queues = open()
    for (const item of ['u', 'v', 'w', 'x', 'y', 'z']) queues.push('a', item)
    for (const index of [1, 3, 5]) queues.remove('a', index)
    assert.deepEqual(
      queues.shiftWhile('a', item => item < 'y'),
      ['u', 'w'],
    )
    assert.deepEqual(queues.span('a'), { head: 4, tail: 6, bytes: 1, holes: 1 })
    assert.deepEqual(
      queues.shiftWhile('a', () => true),
      ['y'],
    )
    assert.deepEqual(queues.span('a'), { head: 0, tail: 0, bytes: 0 })
  })

  it('keep their indexes through a restart, and count from 0 again once emptied', async () => {
    for (const item of ['x', 'y', 'z']) open().push('a', item)
    open().shift('a')
    await scene.reopen()
    assert.deepEqual(open().span('a'), { head: 1, tail: 3, bytes: 2 })
    assert.deepEqual([...open().from('a', 2)], ['z'])
    assert.deepEqual([open().shift('a'), open().shift('a')], ['y', 'z'])
    assert.deepEqual(open().span('a'), { head: 0, tail: 0, bytes: 0 })
  })
})
