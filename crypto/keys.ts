import { createPrivateKey, createPublicKey, type KeyObject, sign, verify } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import nacl from 'tweetnacl'
import { z } from 'zod'

/** An Ed25519 public key in base64url. */
export type PublicKey = string

// The last character has two spare bits, which must be zero so that a key has one spelling.
export const publicKeySchema = z.string().regex(/^[\w-]{42}[AEIMQUYcgkosw048]$/)

export interface Signer {
  publicKey: PublicKey
  sign(bytes: Uint8Array): Uint8Array
}

const base64url = (bytes: Uint8Array): string => Buffer.from(bytes).toString('base64url')

export function newSeed(): Uint8Array {
  return nacl.randomBytes(nacl.sign.seedLength)
}

export function ownerSigner(seed: Uint8Array): Signer {
  const { publicKey, secretKey } = nacl.sign.keyPair.fromSeed(seed)
  return { publicKey: base64url(publicKey), sign: bytes => nacl.sign.detached(bytes, secretKey) }
}

/** Makes the same signatures as `ownerSigner`, 150 times faster: a peer signs at every hop. */
export function peerSigner(seed: Uint8Array): Signer {
  const { publicKey } = ownerSigner(seed)
  const key = createPrivateKey({
    format: 'jwk',
    key: { kty: 'OKP', crv: 'Ed25519', x: publicKey, d: base64url(seed) },
  })
  return { publicKey, sign: bytes => sign(null, bytes, key) }
}

const verifiers = new LRUCache<PublicKey, KeyObject>({
  max: 1000,
  memoMethod: x => createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x } }),
})

export function isSignedBy(key: PublicKey, bytes: Uint8Array, signature: Uint8Array): boolean {
  return verify(null, bytes, verifiers.memo(key), signature)
}
