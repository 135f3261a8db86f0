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
  home: publicKeySchema,
  /** The process ID. It tells apart agents that bore one name at different times. */
  born: countSchema,
  launchedAt: countSchema,
  expiresAt: countSchema.optional(),
  /** One of a peer's own built-in agents. Its children may travel. */
  stationary: z.boolean(),
})

/** What an owner signs for one agent and its children. */
export type Launch = z.infer<typeof launchSchema>

export const signedLaunch = new SignedKind('launch', launchSchema)
