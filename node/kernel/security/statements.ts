// What `are credits` shows: every account to the peer's own user, and to others only their own.
import { z } from 'zod'
import { type PublicKey, publicKeySchema } from '../../../crypto/keys.ts'
import { defineCall } from '../base/calls.ts'
import type { Kernel } from '../kernel.ts'
import { levelOf } from './access.ts'
import { levelSchema } from './policy.ts'

const accountSchema = z.object({
  owner: publicKeySchema,
  level: levelSchema,
  /** Absent, with the balance, for an owner who does not pay. */
  budget: z
    .object({
      capacity: z.number(),
      refillPerSecond: z.number(),
      storageMiB: z.number(),
      agents: z.number(),
    })
    .optional(),
  balance: z.number().optional(),
  agents: z.number(),
  bytes: z.number(),
  spent: z.record(z.string(), z.number()),
})

export const statements = defineCall({
  name: 'statements',
  request: z.object({}),
  answer: z.object({
    enabled: z.boolean(),
    prices: z.record(z.string(), z.number()),
    accounts: z.array(accountSchema),
  }),
})

export function serveStatements(core: Kernel): void {
  core.calls.serve(statements, (_, from) => {
    const { members, policy, credits } = core
    const shown = members.all().filter(peer => from === members.self.key || peer.key === from)
    const accountOf = (owner: PublicKey): z.infer<typeof accountSchema> => ({
      owner,
      level: levelOf(core, owner),
      ...credits.statement(owner),
    })
    const { enabled, prices } = policy.credits
    return { enabled, prices, accounts: [...new Set(shown.map(peer => peer.owner))].map(accountOf) }
  })
}
