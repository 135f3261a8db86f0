import { z } from 'zod'
import { hashSchema } from './hash.ts'
import { publicKeySchema } from './keys.ts'
import { countSchema } from './packing.ts'
import { SignedKind } from './signed.ts'

const launchSchema = z.object({
  /** The version of the agent API that the code was written for. */
  api: z.int().positive(),
  bundle: hashSchema,
  exportName: z.string(),
  args: z.string(),
  name: z.string(),

  /** The process ID. It tells apart agents that bore one name at different times. */
  born: countSchema,
  /** A renewal is the same launch, signed later with other limits. */
  signedAt: countSchema,
  expiresAt: countSchema.optional(),
  /** A child starts with the hops that its ancestors had made. */
  maxHops: countSchema.optional(),
  /** What `this.seal` encrypts to. */
  sealingKey: publicKeySchema.optional(),
  /** One of a peer's own built-in agents. Its children may travel. */
  stationary: z.boolean(),
})

/** What an owner signs for one agent and its children. */
export type Launch = z.infer<typeof launchSchema>

export const signedLaunch = new SignedKind('launch', launchSchema)
