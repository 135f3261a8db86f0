import assert from 'node:assert/strict'
import { z } from 'zod'
import { checkedInput } from '../../../../node/doors/api/input-faults.ts'

describe('wrong input', () => {
  const schema = z.object({
    name: z.string().min(1).max(4),
    show: z.enum(['all', 'ended']).default('all'),
    sizes: z.array(z.int().positive()).max(2).optional(),
    file: z
      .string()
      .refine(text => text.startsWith('/'), 'must be an absolute path')
      .optional(),
  })

  it('is named with its field, in plain words', () => {
    const faults = [
      [{}, 'name is missing'],
      [{ name: '' }, 'name must not be empty'],
      [{ name: 'seven' }, 'name must have at most 4 characters'],
      [{ name: 7, show: 'x' }, 'name must be text; show must be "all" or "ended"'],
      [{ name: 'a', sizes: [1, 0] }, 'sizes[1] must be over 0'],
      [{ name: 'a', sizes: [1.5] }, 'sizes[0] must be a whole number'],
      [{ name: 'a', sizes: [1, 2, 3] }, 'sizes must have at most 2 items'],
      [{ name: 'a', file: 'x' }, 'file must be an absolute path'],
    ]
    for (const [input, fault] of faults) {
      const message = `Wrong input for try: ${fault}.`
      assert.throws(() => checkedInput('try', schema, input), { code: 'invalid', message })
    }
  })
})
