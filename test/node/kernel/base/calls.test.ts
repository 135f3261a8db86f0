import assert from 'node:assert/strict'
import { z } from 'zod'
import { AreError } from '../../../../node/errors.ts'
import { defineCall } from '../../../../node/kernel/base/calls.ts'
import { network } from '../../../simulation/scene.ts'

describe('a call that its caller will try again', () => {
  it('warns of a refusal, but not of a member that is off', async () => {
    const { world, a, b } = await network('a', 'b')
    const novelty = defineCall({ name: 'novelty', request: z.object({}), answer: z.object({}) })
    const attempt = () => world.awaiting(a.core.calls.attempt(b.core.members.self.key, novelty, {}))

    b.core.calls.serve(novelty, () => {
      throw new AreError('forbidden', 'Not for you.')
    })
    assert.equal(await attempt(), undefined)
    assert.deepEqual(a.warnings, ['Not for you.'])

    b.crash()
    assert.equal(await attempt(), undefined)
    assert.equal(a.warnings.length, 1)
  })
})
