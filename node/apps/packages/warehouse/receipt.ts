import { z } from 'zod'
import { hashOf, hashSchema } from '../../../../crypto/hash.ts'
import type { PublicKey, Signer } from '../../../../crypto/keys.ts'
import { countSchema } from '../../../../crypto/packing.ts'
import { Rejection } from '../../../../crypto/rejection.ts'
import { type Signed, SignedKind } from '../../../../crypto/signed.ts'
import { idOf } from './component.ts'
import { warehouseLimits } from './limits.ts'
import { listingSchema } from './listing.ts'
import { describe, type Manifest, parseManifest } from './manifest.ts'

export const integritySchema = z.string().regex(/^sha512-[A-Za-z0-9+/]{85}[AQgw]==$/)

const factsSchema = z.object({
  name: z.string().max(214),
  version: z.string().max(256),
  filesHash: hashSchema,
  manifestHash: hashSchema,
  integrity: integritySchema,
  sizeBytes: countSchema.max(warehouseLimits.tarballBytes),
  original: z.boolean(),
  /** An installed folder whose original was not found. No installer gets it. */
  searchOnly: z.literal(true).exactOptional(),
  /** An installed folder that its adder vouches for. */
  asIs: z.literal(true).exactOptional(),
  /** An original that a stocked project uses, which no repack may stand in for. */
  isInUse: z.literal(true).exactOptional(),
  /** Its registry serves it despite a link that leaves it, or another name or version inside. */
  isIrregular: z.literal(true).exactOptional(),
  /** Releases up to 0.2.0 wrote none. */
  listing: listingSchema.exactOptional(),
  /** Releases up to 0.2.0 marked so what was published under a tag other than `latest`. */
  sideRelease: z.boolean().exactOptional(),
  addedAt: countSchema.max(8.64e15),
})

export type Facts = z.infer<typeof factsSchema>

/** What the peer that added a tarball signed. It goes with every copy, so no holder can alter it. */
export interface Receipt extends Facts {
  adder: PublicKey
  signed: Signed
}

// Nested, because a signed value has a `version` of its own.
const receipts = new SignedKind('package receipt', z.object({ facts: factsSchema }))

export function signReceipt(signer: Signer, facts: Facts): Receipt {
  return readReceipt(receipts.sign(signer, { facts }))
}

/** Throws a `Rejection` if the signature is false. */
export function openReceipt(signed: Signed): Receipt {
  return { ...receipts.open(signed).facts, adder: signed.signer, signed }
}

/** For one that has been opened before. */
export function readReceipt(signed: Signed): Receipt {
  return { ...receipts.read(signed).facts, adder: signed.signer, signed }
}

/** Returns it with name and version in their normal spelling, or throws if it is another. */
export function checkManifest(receipt: Receipt, text: string): Manifest {
  const manifest = parseManifest(Buffer.from(text))
  if (hashOf(text) !== receipt.manifestHash || idOf(describe(manifest)) !== idOf(receipt))
    throw new Rejection('The package.json is not the one that was signed.')
  return { ...manifest, name: receipt.name, version: receipt.version }
}

/** An installed folder with other files is a patched or built copy of the original, and no rival. */
export function givesWay(repack: Omit<Facts, 'addedAt'>, to: Omit<Facts, 'addedAt'>): boolean {
  if (repack.original || repack.filesHash === to.filesHash) return false
  if (repack.searchOnly) return !to.searchOnly
  return to.original && Boolean(repack.asIs || to.isInUse)
}

/** A peer that adds other files under a version takes back its own earlier ones, and no others. */
export function replaces(later: Receipt, earlier: Receipt): boolean {
  return (
    later.adder === earlier.adder &&
    later.version === earlier.version &&
    later.filesHash !== earlier.filesHash &&
    later.addedAt > earlier.addedAt
  )
}
