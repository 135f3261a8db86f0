import type { PeerId } from '@libp2p/interface'
import { peerIdFromString } from '@libp2p/peer-id'
import { multiaddr } from '@multiformats/multiaddr'
import type { PublicKey } from '../../../crypto/keys.ts'
import { networkLimits } from '../../limits.ts'
import { isTcpAddress } from '../transport/addresses.ts'
import type { Host } from '../transport/host.ts'
import { keyOfPeerId, peerIdOf } from '../transport/peer-id.ts'

const idOf = (peer: PublicKey): PeerId => peerIdFromString(peerIdOf(peer))

/** Kademlia among members. It finds the addresses at which others have reached a member. */
export class Lookup {
  constructor(
    private readonly host: Host,
    private readonly addressesOf: (peer: PublicKey) => string[],
  ) {
    // Identify has just stored the peer's own view, which lacks a forwarded port.
    host.libp2p.addEventListener('peer:identify', ({ detail }) => {
      const peer = keyOfPeerId(detail.peerId)
      if (peer) this.share(peer)
    })
  }

  /** Kademlia answers from the peer store, so that is told what this peer knows. */
  share(peer: PublicKey): void {
    const multiaddrs = this.addressesOf(peer).map(address => multiaddr(address))
    this.host.libp2p.peerStore.patch(idOf(peer), { multiaddrs }).catch(() => {})
  }

  /** Returns the first addresses that this peer did not know. */
  find(peer: PublicKey): Promise<string[]> {
    return this.host.withServicesDialling(async () => {
      const known = this.addressesOf(peer)
      const options = { useCache: false, signal: AbortSignal.timeout(networkLimits.lookupMs) }
      for await (const event of this.host.libp2p.services.dht.findPeer(idOf(peer), options)) {
        if (event.name !== 'FINAL_PEER') continue
        const told = event.peer.multiaddrs.map(String)
        const fresh = told.filter(address => isTcpAddress(address) && !known.includes(address))
        if (fresh.length > 0) return fresh.slice(0, networkLimits.addressesPerMember)
      }
      return []
    })
  }
}
