import { z } from 'zod'

export const levelSchema = z.enum(['owner', 'member', 'guest'])

const amount = z.number().nonnegative()

/** The most that an owner can save up and use. One credit buys a millisecond of computing. */
function budgetSchema(
  defaults: Budget,
): z.ZodType<Budget, Partial<Budget> | undefined> & z.ZodPrefault {
  return z
    .strictObject({
      capacity: amount.default(defaults.capacity),
      refillPerSecond: z.number().positive().default(defaults.refillPerSecond),
      storageMiB: amount.default(defaults.storageMiB),
      agents: amount.default(defaults.agents),
    })
    .prefault({})
}

export interface Budget {
  capacity: number
  refillPerSecond: number
  storageMiB: number
  agents: number
}

export const policySchema = z.strictObject({
  access: z
    .strictObject({
      /** The lowest level whose agents may come here. */
      arrive: levelSchema.default('guest'),
      /** The lowest level that may control the agents of other owners while they are here. */
      control: levelSchema.default('owner'),
      /** Levels that differ from the certificate's, by the name of a peer or the key of an owner. */
      levels: z.record(z.string(), levelSchema).default({}),
      /** The lowest level for a `service`, or for one `service.method`. */
      services: z.record(z.string(), levelSchema).default({}),
    })
    .prefault({}),
  credits: z
    .strictObject({
      enabled: z.boolean().default(true),
      member: budgetSchema({
        capacity: 300_000,
        refillPerSecond: 500,
        storageMiB: 4096,
        agents: 20_000,
      }),
      guest: budgetSchema({ capacity: 20_000, refillPerSecond: 50, storageMiB: 128, agents: 200 }),
      prices: z
        .strictObject({
          cpuMs: amount.default(1),
          storedMiB: amount.default(5),
          message: amount.default(0.02),
          spawn: amount.default(5),
        })
        .prefault({}),
    })
    .prefault({}),
})

/** What the peer's own user allows others. The `owner` level pays nothing. */
export type Policy = z.infer<typeof policySchema>

export const defaultPolicy: Policy = policySchema.parse({})
