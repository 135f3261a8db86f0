// What `are credits` shows: every account to the peer's own user, and to others only their own.
import { z } from 'zod'
import { type PublicKey, publicKeySchema } from '../../../crypto/keys.ts'
import type { Members } from '../../network/membership/members.ts'
import type { Calls } from '../base/calls.ts'
import { defineCall } from '../base/calls.ts'
import { levelOf } from './access.ts'
import type { Credits } from './credits.ts'
import type { Policy } from './policy.ts'
import { levelSchema } from './policy.ts'

export interface StatementsParts {
  members: Members
  policy: Policy
  credits: Credits
  calls: Calls
}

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

export function serveStatements(parts: StatementsParts): void {
  parts.calls.serve(statements, (_, from) => {
    const { members, policy, credits } = parts
    const shown = members.all().filter(peer => from === members.self.key || peer.key === from)
    const accountOf = (owner: PublicKey): z.infer<typeof accountSchema> => ({
      owner,
      level: levelOf(parts, owner),
      ...credits.statement(owner),
    })
    const { enabled, prices } = policy.credits
    return { enabled, prices, accounts: [...new Set(shown.map(peer => peer.owner))].map(accountOf) }
  })
}
