import { z } from 'zod'
import { countSchema } from '../../../crypto/packing.ts'
import { SignedKind, signedSchema } from '../../../crypto/signed.ts'
import { networkLimits } from '../../limits.ts'
import { isTcpAddress } from '../transport/addresses.ts'
import { releaseSchema } from '../transport/control.ts'

const peerRecordSchema = z.object({
  // The addresses will be dialled, so names and socket files are left out.
  addresses: z
    .array(z.string())
    .max(networkLimits.addressesPerMember)
    .transform(all => all.filter(isTcpAddress)),
  release: releaseSchema,
  mdns: z.boolean(),
  /** A peer record replaces those with a lower serial. */
  serial: countSchema,
})

/** What a member says of itself. It is signed, so whoever passes it on cannot change it. */
export type PeerRecord = z.infer<typeof peerRecordSchema>

// The name is part of what is signed, and stored records must still verify.
export const peerRecords = new SignedKind('address card', peerRecordSchema)

export const smallSignedSchema = signedSchema.refine(
  ({ bytes, signature }) => bytes.length + signature.length <= networkLimits.peerRecordBytes,
  'too large',
)
