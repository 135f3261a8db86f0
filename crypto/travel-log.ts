import { z } from 'zod'
import { hashSchema } from './hash.ts'
import { publicKeySchema } from './keys.ts'
import { countSchema } from './packing.ts'
import { SignedKind } from './signed.ts'

const entrySchema = z.object({
  name: z.string(),
  born: countSchema,
  epoch: countSchema,
  /** The number of the hop that this entry begins. */
  hop: countSchema,
  /** The state that the signer received, unless the agent began there. */
  stateIn: hashSchema.optional(),
  stateOut: hashSchema,
  next: publicKeySchema,
  previous: hashSchema.optional(),
  leftAt: countSchema,
})

/** What a host signs as an agent leaves. Only the newest travels; the home collects them. */
export type TravelEntry = z.infer<typeof entrySchema>

export const signedTravelEntry = new SignedKind('travel log', entrySchema)
