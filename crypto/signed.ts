import { LRUCache } from 'lru-cache'
import { z } from 'zod'
import { freeze, ownCopy } from './frozen.ts'
import { isSignedBy, type PublicKey, publicKeySchema, type Signer } from './keys.ts'
import { bytesSchema, conform, pack, unpack } from './packing.ts'
import { Rejection } from './rejection.ts'

export const signedSchema = z.object({
  bytes: bytesSchema,
  signer: publicKeySchema,
  signature: bytesSchema,
})

/** A value as the exact bytes that were signed, so that no one has to encode it alike again. */
export type Signed = z.infer<typeof signedSchema>

/** For each kind of value, by the size of its bytes. */
const rememberedBytes = 256 * 1024

interface Known<T> {
  bytes: Buffer
  signer: PublicKey
  value?: T
  /** Whether the signature has been checked, or was made here. */
  isSound: boolean
}

const anything = z.unknown()
const versionSchema = z.object({ version: z.int().positive() })

/** One kind of signed value. A signature made for one kind is worthless for any other. */
export class SignedKind<T> {
  private readonly prefix: Buffer
  /** An agent brings the same values at every hop, and comparing costs far less than checking. */
  private readonly known = new LRUCache<string, Known<T>>({
    maxSize: rememberedBytes,
    sizeCalculation: ({ bytes }, key) => bytes.length + key.length + 1,
  })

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
    const signed = { bytes, signer: signer.publicKey, signature }
    this.recall(signed).isSound = true
    return signed
  }

  /** Checks that `signed.signer` signed it. Whether to trust that key is the caller's decision. */
  open(signed: Signed): T {
    const known = this.recall(signed)
    const { bytes, signer, signature } = signed
    known.isSound ||= isSignedBy(signer, Buffer.concat([this.prefix, bytes]), signature)
    if (!known.isSound) throw new Rejection(`The ${this.purpose} was changed after it was signed.`)
    return this.valueOf(known)
  }

  /** Decodes a value that `open` has accepted before. */
  read(signed: Signed): T {
    return this.valueOf(this.recall(signed))
  }

  private recall({ bytes, signer, signature }: Signed): Known<T> {
    const key = Buffer.from(signature).toString('latin1')
    const known = this.known.get(key)
    if (known?.signer === signer && known.bytes.equals(bytes)) return known
    const fresh = { bytes: ownCopy(bytes), signer, isSound: false }
    this.known.set(key, fresh)
    return fresh
  }

  private valueOf(known: Known<T>): T {
    known.value ??= freeze(this.decode(known.bytes))
    return known.value
  }

  private decode(bytes: Uint8Array): T {
    const what = `The ${this.purpose}`
    const fields = unpack(bytes, anything, what)
    const { version } = conform(fields, versionSchema, what)
    if (version > this.version) {
      throw new Rejection(
        `${what} has format ${version}, and this peer reads up to ${this.version}. Upgrade ARE on this peer.`,
      )
    }
    return conform(fields, this.schema, what)
  }
}
