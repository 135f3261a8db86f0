// Data that only an agent's owner can read: a NaCl box from a key that is used once and dropped.
import { hash } from 'node:crypto'
import nacl from 'tweetnacl'

export const sealedPrefix = 'are-sealed:1:'

/** No key is used twice, so the nonce need not vary. */
const nonce = new Uint8Array(nacl.box.nonceLength)

export interface SealingKeys {
  /** In base64url. A launch carries it under the owner's signature, so no host can swap it. */
  publicKey: string
  /** Returns undefined if the text was sealed to someone else, or has been changed. */
  open(sealed: string): string | undefined
}

export function sealingKeysOf(ownerSeed: Uint8Array): SealingKeys {
  const secret = hash('sha256', Buffer.concat([Buffer.from('are:sealing\0'), ownerSeed]), 'buffer')
  const { publicKey, secretKey } = nacl.box.keyPair.fromSecretKey(secret)
  return {
    publicKey: Buffer.from(publicKey).toString('base64url'),
    open(sealed) {
      const bytes = Buffer.from(sealed.slice(sealedPrefix.length), 'base64url')
      const { publicKeyLength, overheadLength } = nacl.box
      if (bytes.length < publicKeyLength + overheadLength) return undefined
      const box = bytes.subarray(publicKeyLength)
      const opened = nacl.box.open(box, nonce, bytes.subarray(0, publicKeyLength), secretKey)
      return opened ? Buffer.from(opened).toString() : undefined
    },
  }
}

export function seal(text: string, toKey: string): string {
  const once = nacl.box.keyPair()
  const box = nacl.box(Buffer.from(text), nonce, Buffer.from(toKey, 'base64url'), once.secretKey)
  return sealedPrefix + Buffer.concat([once.publicKey, box]).toString('base64url')
}
