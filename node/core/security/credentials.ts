import { z } from 'zod'
import { peerNamePattern } from '../../../agents/formats/names.ts'
import { type Certificate, openCertificate } from '../../../crypto/certificate.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { countSchema } from '../../../crypto/packing.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import { type Signed, SignedKind, signedSchema } from '../../../crypto/signed.ts'
import { networkLimits } from '../../limits.ts'
import { isTcpAddress } from '../../platform/network/addresses.ts'
import { releaseSchema } from '../../platform/network/control.ts'

const cardSchema = z.object({
  // Kinds of address that a later release adds are left out.
  addresses: z
    .array(z.string())
    .max(networkLimits.addressesPerMember)
    .transform(all => all.filter(isTcpAddress)),
  release: releaseSchema,
  mdns: z.boolean(),
  /** A card replaces those with a lower serial. */
  serial: countSchema,
})

/** What a member says of itself. It is signed, so whoever passes it on cannot change it. */
export type Card = z.infer<typeof cardSchema>

export const cards = new SignedKind('address card', cardSchema)

export const smallSignedSchema = signedSchema.refine(
  ({ bytes, signature }) => bytes.length + signature.length <= networkLimits.credentialBytes,
  'too large',
)

export const credentialsSchema = z.object({
  certificate: smallSignedSchema,
  card: smallSignedSchema,
})

/** One member as it is stored, shown in a hello, and passed on. */
export type Credentials = z.infer<typeof credentialsSchema>

export interface Entry {
  credentials: Credentials
  certificate: Certificate
  card: Card
}

export function openCard(signed: Signed, peer: PublicKey): Card {
  if (signed.signer !== peer) throw new Rejection('The address card is from another peer.')
  return cards.open(signed)
}

export function openCredentials(credentials: Credentials, network: PublicKey): Entry {
  const certificate = openCertificate(credentials.certificate, network)
  if (!peerNamePattern.test(certificate.name)) {
    throw new Rejection('The certificate holds a name that no peer may have.')
  }
  return { credentials, certificate, card: openCard(credentials.card, certificate.peer) }
}
