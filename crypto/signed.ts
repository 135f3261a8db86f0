import { LRUCache } from 'lru-cache'
import { z } from 'zod'
import { hashOf } from './hash.ts'
import { isSignedBy, publicKeySchema, type Signer } from './keys.ts'
import { bytesSchema, pack, unpack } from './packing.ts'
import { Rejection } from './rejection.ts'

export const signedSchema = z.object({
  bytes: bytesSchema,
  signer: publicKeySchema,
  signature: bytesSchema,
})

/** A value as the exact bytes that were signed, so that no one has to encode it alike again. */
export type Signed = z.infer<typeof signedSchema>

/** An agent brings the same launch and bundle at every hop, and a hash is far cheaper than a check. */
const verified = new LRUCache<string, true>({ max: 4000 })

const versionSchema = z.object({ version: z.int().positive() })

/** One kind of signed value. A signature made for one kind is worthless for any other. */
export class SignedKind<T> {
  private readonly prefix: Buffer

  constructor(
    /** Names the kind in signatures and in messages. It can never change. */
    private readonly purpose: string,
    private readonly schema: z.ZodType<T>,
    private readonly version = 1,
  ) {
    this.prefix = Buffer.from(`are:${purpose}\0`)
  }

  /** The bytes that `sign` would sign. */
  encode(value: T): Uint8Array {
    return pack({ version: this.version, ...value })
  }

  sign(signer: Signer, value: T): Signed {
    const bytes = this.encode(value)
    const signature = signer.sign(Buffer.concat([this.prefix, bytes]))
    return { bytes, signer: signer.publicKey, signature }
  }

  /** Checks that `signed.signer` signed it. Whether to trust that key is the caller's decision. */
  open(signed: Signed): T {
    const message = Buffer.concat([this.prefix, signed.bytes])
    const key = `${signed.signer} ${hashOf(signed.signature)} ${hashOf(message)}`
    if (!verified.get(key) && !isSignedBy(signed.signer, message, signed.signature)) {
      throw new Rejection(`The ${this.purpose} was changed after it was signed.`)
    }
    verified.set(key, true)
    return this.read(signed)
  }

  /** Decodes a value that `open` has accepted before. */
  read(signed: Signed): T {
    const what = `The ${this.purpose}`
    const { version } = unpack(signed.bytes, versionSchema, what)
    if (version > this.version) {
      throw new Rejection(
        `${what} has format ${version}, and this peer reads up to ${this.version}. Upgrade ARE on this peer.`,
      )
    }
    return unpack(signed.bytes, this.schema, what)
  }
}
