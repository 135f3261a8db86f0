import { type PeerDiscovery, type PeerInfo, start, stop } from '@libp2p/interface'
import { mdns } from '@libp2p/mdns'
import { LRUCache } from 'lru-cache'
import type { PublicKey } from '../../../crypto/keys.ts'
import { networkLimits } from '../../limits.ts'
import type { Clock } from '../../platform/clock.ts'
import { isTcpAddress } from './addresses.ts'
import type { Host } from './host.ts'
import { keyOfPeerId } from './peer-id.ts'

export interface Sighting {
  addresses: string[]
  at: number
}

/** What mDNS has lately said about where ARE peers are. Anyone can say it: it grants nothing. */
export class Discovery {
  private readonly sightings = new LRUCache<PublicKey, Sighting>({
    max: networkLimits.sightings,
    ttl: networkLimits.sightingMs,
  })
  private readonly watchers = new Set<(peer: PublicKey) => void>()
  private readonly service: PeerDiscovery

  constructor(
    host: Host,
    private readonly clock: Clock,
  ) {
    const options = { serviceTag: '_are._udp.local', interval: networkLimits.mdnsQueryMs }
    this.service = mdns(options)(host.components)
    this.service.addEventListener('peer', ({ detail }) => this.record(detail))
  }

  start(): Promise<void> {
    return start(this.service)
  }

  stop(): Promise<void> {
    return stop(this.service)
  }

  of(peer: PublicKey): Sighting | undefined {
    return this.sightings.peek(peer)
  }

  all(): [PublicKey, Sighting][] {
    return [...this.sightings.entries()]
  }

  /** Calls back when a peer is first heard, or heard at other addresses. */
  watch(watcher: (peer: PublicKey) => void): () => void {
    this.watchers.add(watcher)
    return () => this.watchers.delete(watcher)
  }

  private record(info: PeerInfo): void {
    const peer = keyOfPeerId(info.id)
    if (!peer) return
    const addresses = info.multiaddrs
      .slice(0, networkLimits.addressesPerMember)
      .map(String)
      .filter(isTcpAddress)
    const moved = this.of(peer)?.addresses.join() !== addresses.join()
    this.sightings.set(peer, { addresses, at: this.clock.now() })
    if (moved) for (const watcher of this.watchers) watcher(peer)
  }
}
