import { z } from 'zod'
import { levelSchema } from '../../../kernel/security/policy.ts'
import { operatorLimits } from '../limits.ts'
import type { Call } from './definition.ts'

type Run = (args: unknown[], call: Call) => unknown

const priceSchema = z.number().nonnegative()

const methodSchema = z
  .strictObject({
    kind: z
      .enum(['read', 'job'], {
        error: 'expected "read" or "job". Make whatever changes the world outside a job',
      })
      .default('read'),
    level: levelSchema.optional(),
    price: priceSchema.optional(),
    timeoutMs: z.int().positive().max(operatorLimits.longestJobMs).optional(),
    run: z.custom<Run>(run => typeof run === 'function', 'expected a function'),
  })
  .refine(
    ({ kind, timeoutMs = 0 }) => kind === 'job' || timeoutMs <= operatorLimits.longestReadMs,
    {
      error: `a read may take ${operatorLimits.longestReadMs} ms at most. Make it a job`,
      path: ['timeoutMs'],
    },
  )

/** Checks an `OperatorService`, which plain JavaScript may have got wrong in any way. */
export const serviceSchema = z.strictObject({
  name: z.string().regex(/^[a-z][\w-]{0,62}$/i, 'expected a letter, then letters, digits, - or _'),
  level: levelSchema.default('member'),
  price: priceSchema.default(0),
  methods: z
    .record(
      // An agent that awaited a service with a `then` would call it.
      z.string().regex(/^(?!then$)[a-z_$][\w$]*$/i),
      z.preprocess(
        method => (typeof method === 'function' ? { run: method } : method),
        methodSchema,
      ),
      {
        error: ({ code }) =>
          code === 'invalid_key' ? 'expected a name such as freeSpace, and not "then"' : undefined,
      },
    )
    .refine(methods => Object.keys(methods).length > 0, 'expected at least one method'),
})
