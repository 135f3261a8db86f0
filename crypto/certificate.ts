import { z } from 'zod'
import { type PublicKey, publicKeySchema, type Signer } from './keys.ts'
import { countSchema } from './packing.ts'
import { Rejection } from './rejection.ts'
import { type Signed, SignedKind } from './signed.ts'

export const levelSchema = z.enum(['member', 'guest'])

export type Level = z.infer<typeof levelSchema>

const certificateSchema = z.object({
  /** A network is named by its founder's key. */
  network: publicKeySchema,
  peer: publicKeySchema,
  name: z.string(),
  owner: publicKeySchema,
  level: levelSchema,
  /** Whether the peer may invite others. */
  admin: z.boolean(),
  /** By the issuer's clock. It orders statements about one peer, and never makes one expire. */
  issuedAt: countSchema,
})

/** Says that a peer belongs to a network, under which name, and whose it is. */
export type Certificate = z.infer<typeof certificateSchema>

const certificates = new SignedKind('certificate', certificateSchema)

export function issueCertificate(issuer: Signer, certificate: Certificate): Signed {
  return certificates.sign(issuer, certificate)
}

/** Accepts only what the founder of `network` has signed for that network. */
export function openCertificate(signed: Signed, network: PublicKey): Certificate {
  const certificate = certificates.open(signed)
  if (certificate.network !== network)
    throw new Rejection('The certificate is for another network.')
  if (signed.signer !== network) {
    throw new Rejection('The certificate was signed by a peer that may not invite.')
  }
  return certificate
}

/** Decodes a certificate that `openCertificate` has accepted before. */
export function readCertificate(signed: Signed): Certificate {
  return certificates.read(signed)
}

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
