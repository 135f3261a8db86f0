import assert from 'node:assert/strict'
import { setImmediate } from 'node:timers/promises'
import fc from 'fast-check'
import { FairLimit } from '../../../node/platform/fair-queue.ts'

describe('a fair queue', () => {
  it('lets keys take turns, however much one of them has queued', async () => {
    const limit = new FairLimit({ capacity: 1 })
    const started = []
    const names = 'a1 a2 a3 a4 b1 b2 c1'.split(' ')
    await Promise.all(names.map(name => limit.run(name[0], async () => started.push(name))))
    assert.equal(started.join(' '), 'a1 a2 b1 c1 a3 b2 a4')
  })

  it('runs everything once, in order for each key and within its shares, also after failures', () =>
    fc.assert(
      fc.asyncProperty(
        fc.integer({ min: 1, max: 4 }),
        fc.array(fc.record({ key: fc.nat(4), steps: fc.nat(3), fails: fc.boolean() })),
        async (capacity, tasks) => {
          const limit = new FairLimit({ capacity, mayStart: (key, keys) => !keys.includes(key) })
          const running = new Set()
          const last = new Map()
          const outcomes = await Promise.all(
            tasks.map(({ key, steps, fails }, index) =>
              limit
                .run(key, async () => {
                  assert.ok(running.size < capacity && !running.has(key))
                  assert.ok(index > (last.get(key) ?? -1))
                  running.add(key)
                  last.set(key, index)
                  for (let step = 0; step < steps; step++) await setImmediate()
                  running.delete(key)
                  if (fails) throw new Error('planned')
                  return 'done'
                })
                .catch(error => error.message),
            ),
          )
          assert.deepEqual(
            outcomes,
            tasks.map(({ fails }) => (fails ? 'planned' : 'done')),
          )
          assert.equal(limit.size, 0)
        },
      ),
      { seed: 1 },
    ))
})
