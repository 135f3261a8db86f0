import { z } from 'zod'
import { hashSchema } from './hash.ts'
import { type PublicKey, publicKeySchema, type Signer } from './keys.ts'
import { countSchema } from './packing.ts'
import { Rejection } from './rejection.ts'
import { type Signed, SignedKind } from './signed.ts'

export const levelSchema = z.enum(['member', 'guest'])

export type Level = z.infer<typeof levelSchema>

const certificateSchema = z.object({
  /** A network is named by its founder's key. */
  network: publicKeySchema,
  /** The certificate that makes the signer an admin. Only the founder's own has none. */
  authority: hashSchema.optional(),
  peer: publicKeySchema,
  name: z.string(),
  /** Higher than that of every earlier holder of the name. */
  generation: countSchema.max(100_000),
  owner: publicKeySchema,
  level: levelSchema,
  /** Whether the peer may invite and revoke. */
  admin: z.boolean(),
  /** By the issuer's clock. It only breaks ties: no certificate is good or void by its date. */
  issuedAt: countSchema,
})

/** Says that a peer belongs to a network, under which name, and whose it is. */
export type Certificate = z.infer<typeof certificateSchema>

export const certificates = new SignedKind('certificate', certificateSchema)

const claimSchema = z.object({ network: publicKeySchema, peer: publicKeySchema })
const claims = new SignedKind('ownership claim', claimSchema)

/** Without this proof a joining peer could name anyone as its owner. */
export function claimPeer(owner: Signer, network: PublicKey, peer: PublicKey): Signed {
  return claims.sign(owner, { network, peer })
}

/** Returns the owner who made the claim. */
export function openClaim(signed: Signed, network: PublicKey, peer: PublicKey): PublicKey {
  const claim = claims.open(signed)
  if (claim.network !== network || claim.peer !== peer) {
    throw new Rejection('The ownership claim is for another peer or network.')
  }
  return signed.signer
}
