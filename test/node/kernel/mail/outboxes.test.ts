import assert from 'node:assert/strict'
import fc from 'fast-check'
import { Outboxes } from '../../../../node/kernel/mail/outboxes.ts'
import { seeded } from '../../../crypto/mutations.ts'
import { Scene } from '../../platform/store/scene.ts'

const [sender, receiver] = ['writer@a#1', 'reader@b']
const seqsOf = letters => letters.map(letter => letter.seq)

describe('an outbox whose letters expire out of order', () => {
  const scene = Scene.forEachTest()

  it('gives up exactly those that are due, and keeps the rest in order', async () => {
    const step = fc.record({
      kind: fc.constantFrom('push', 'push', 'push', 'wait', 'wait', 'confirm'),
      amount: fc.integer({ min: 1, max: 12 }),
    })
    const property = fc.asyncProperty(
      fc.array(step, { maxLength: 60, size: 'max' }),
      async steps => {
        const outboxes = new Outboxes(scene.store)
        let model: { seq: number; sentAt: number; expiresAt: number }[] = []
        let now = 0
        for (const [at, { kind, amount }] of steps.entries()) {
          if (kind === 'push') {
            const letter = { seq: at + 1, sentAt: now, expiresAt: now + amount ** 2 }
            outboxes.push(sender, receiver, letter)
            model.push(letter)
          } else if (kind === 'wait') {
            now += amount
            const due = model.filter(letter => letter.expiresAt <= now)
            assert.deepEqual(seqsOf(outboxes.takeExpired(sender, receiver, now)), seqsOf(due))
            model = model.filter(letter => !due.includes(letter))
          } else outboxes.takeThrough(sender, receiver, model.shift()?.seq ?? 0)
          assert.deepEqual(seqsOf(outboxes.batch(sender, receiver)), seqsOf(model))
          assert.equal(outboxes.length(sender, receiver), model.length)
          assert.equal(outboxes.total(sender).letters, model.length)
          assert.equal(outboxes.receivers(sender).length, Math.min(model.length, 1))
        }
        outboxes.clear(sender)
        assert.deepEqual(await scene.storedKeys(), [])
      },
    )
    await fc.assert(
      property.beforeEach(() => scene.empty()),
      { ...seeded, numRuns: 30 },
    )
  })

  it('does not rewrite a long queue for each question that lapses behind it', () => {
    const outboxes = new Outboxes(scene.store)
    const waiting = 500
    for (let seq = 1; seq <= waiting; seq++) {
      outboxes.push(sender, receiver, { seq, sentAt: 0, expiresAt: 1000 })
    }
    const lapse = (now: number) => {
      outboxes.push(sender, receiver, { seq: waiting + now, sentAt: 0, expiresAt: now })
      assert.deepEqual(seqsOf(outboxes.takeExpired(sender, receiver, now)), [waiting + now])
    }
    lapse(1)

    let writes = 0
    const set = scene.store.set.bind(scene.store)
    scene.store.set = (...change) => {
      writes++
      set(...change)
    }
    lapse(2)

    assert.ok(writes < waiting / 5, `${writes} writes`)
  })
})
