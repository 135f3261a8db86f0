import { publicKeyFromRaw } from '@libp2p/crypto/keys'
import type { Connection, PeerId } from '@libp2p/interface'
import { peerIdFromPublicKey, peerIdFromString } from '@libp2p/peer-id'
import type { PublicKey } from '../../../crypto/keys.ts'

export function peerIdOf(key: PublicKey): string {
  return peerIdFromPublicKey(publicKeyFromRaw(Buffer.from(key, 'base64url'))).toString()
}

/** Undefined for a libp2p peer with another kind of key, which cannot be a member. */
export function keyOfPeerId(id: PeerId): PublicKey | undefined {
  return id.type === 'Ed25519' ? Buffer.from(id.publicKey.raw).toString('base64url') : undefined
}

/** The member through which a connection is relayed, if it is. */
export function relayOf({ remoteAddr }: Connection): PublicKey | undefined {
  const [, id] = /\/p2p\/(\w+)\/p2p-circuit/.exec(remoteAddr.toString()) ?? []
  return id === undefined ? undefined : keyOfPeerId(peerIdFromString(id))
}
