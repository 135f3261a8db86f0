import assert from 'node:assert/strict'
import fc from 'fast-check'
import {
  digestAfter,
  OwnSummary,
  updateSchema,
} from '../../../../../node/apps/packages/directory/summary.ts'

const step = fc.record({
  name: fc.constantFrom(...'abcdefghijklmnop'),
  filesHash: fc.constantFrom('x', 'y', undefined),
  /** The room in the notice of this change, or undefined if the notice is lost. */
  roomChars: fc.constantFrom(undefined, 10, 200, 10_000),
})

describe('the summary of a warehouse', () => {
  it('is right whenever its digest says so, and after one visit, whichever notices were lost', () => {
    const property = fc.property(fc.array(step, { maxLength: 30 }), steps => {
      const held = new Map()
      let onChange
      const own = new OwnSummary(
        {
          list: () => [],
          versions: name => (held.has(name) ? [held.get(name)] : []),
          stampOf: () => 'stamp',
          onChange(listener) {
            onChange = listener
            return () => {}
          },
        },
        { maySee: (_, name) => name < 'k', onChange() {} },
      )
      const copy = { digest: '', parts: new Map() }
      const byName = entries => [...entries].sort((a, b) => a.name.localeCompare(b.name))
      const hear = sent => {
        const update = updateSchema.parse(sent)
        for (const [part, entries] of update.parts) copy.parts.set(part, entries)
        copy.digest = digestAfter(copy.digest, update)
        if (copy.digest !== update.digest) return false
        assert.deepEqual(byName([...copy.parts.values()].flat()), byName(held.values()))
        return true
      }
      let told = ''
      for (const { name, filesHash, roomChars } of steps) {
        const origin = { addedBy: 'a', addedAt: 1, stamp: 'stamp' }
        held.set(name, { name, version: '1.0.0', description: '', filesHash, ...origin })
        if (!filesHash) held.delete(name)
        onChange({ name })
        const notice = own.changesSince(told, roomChars ?? 10_000, 'gossip')
        assert.doesNotMatch(notice.parts, /"name":"[k-p]"/)
        told = notice.digest
        if (roomChars) hear(notice)
      }
      assert.ok(hear(own.changesSince(copy.digest, 10_000, 'member')))
      assert.doesNotMatch(own.changesSince('', 10_000, 'guest').parts, /"name":"[k-p]"/)
    })
    fc.assert(property, { seed: 5, numRuns: 100 })
  })
})
