import { z } from 'zod'
import { type Hash, hashSchema } from './hash.ts'
import { publicKeySchema } from './keys.ts'
import { bytesSchema } from './packing.ts'
import { SignedKind } from './signed.ts'

const hashBytes = 32

const removalSchema = z.object({
  network: publicKeySchema,
  /** The certificate by which the signer may do this. */
  authority: hashSchema,
  peer: publicKeySchema,
  cause: z.enum(['revoked', 'left', 'replaced']),
  /**
   * The hashes of what the peer has signed that stays good, end to end. A list and not a date,
   * because the peer could put any date on what it signs later.
   */
  kept: bytesSchema.refine(bytes => bytes.length % hashBytes === 0, 'not a list of hashes'),
})

/** Says that a key is out of a network. */
export type Removal = z.infer<typeof removalSchema>

export const removals = new SignedKind('removal', removalSchema)

export function joinHashes(hashes: Hash[]): Uint8Array {
  return Buffer.from(hashes.join(''), 'hex')
}

export function splitHashes(bytes: Uint8Array): Hash[] {
  const hex = Buffer.from(bytes).toString('hex')
  return hex.match(/.{64}/g) ?? []
}
