import { publicKeyFromRaw } from '@libp2p/crypto/keys'
import type { PeerId } from '@libp2p/interface'
import { peerIdFromPublicKey } from '@libp2p/peer-id'
import type { PublicKey } from '../../../crypto/keys.ts'

export function peerIdOf(key: PublicKey): string {
  return peerIdFromPublicKey(publicKeyFromRaw(Buffer.from(key, 'base64url'))).toString()
}

/** Undefined for a libp2p peer with another kind of key, which cannot be a member. */
export function keyOfPeerId(id: PeerId): PublicKey | undefined {
  return id.type === 'Ed25519' ? Buffer.from(id.publicKey.raw).toString('base64url') : undefined
}
