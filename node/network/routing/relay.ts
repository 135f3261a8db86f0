import type { Connection, Listener } from '@libp2p/interface'
import { multiaddr } from '@multiformats/multiaddr'
import type { PublicKey } from '../../../crypto/keys.ts'
import { networkLimits } from '../../limits.ts'
import type { Clock } from '../../platform/clock.ts'
import type { Host } from '../transport/host.ts'
import type { OpenLink } from '../transport/open-link.ts'
import { peerIdOf } from '../transport/peer-id.ts'

const circuitThrough = (via: PublicKey): string => `/p2p/${peerIdOf(via)}/p2p-circuit`

/** The client of circuit relay v2. A peer can be reached through each of its neighbours. */
export class Relay {
  /** Closing one listener would cancel the reservations of all, so each is kept and used again. */
  private readonly listeners = new Map<PublicKey, Listener | undefined>()
  private readonly reservedAt = new WeakMap<OpenLink, number>()

  constructor(
    private readonly host: Host,
    private readonly clock: Clock,
  ) {}

  /**
   * Call it often. libp2p renews a reservation, but drops it for good if that fails or if a second
   * connection with the relay closes. Asking for one that is held sends nothing.
   */
  reserveAt(link: OpenLink): void {
    const now = this.clock.now()
    const agoMs = Math.abs(now - (this.reservedAt.get(link) ?? -Infinity))
    if (agoMs < networkLimits.slowRedialMs) return
    this.reservedAt.set(link, now)
    const address = multiaddr(circuitThrough(link.peer))
    const { transportManager, upgrader } = this.host.components
    const listener =
      this.listeners.get(link.peer) ??
      transportManager.listenTransportForMultiaddr(address)?.createListener({ upgrader })
    this.listeners.set(link.peer, listener)
    listener?.listen(address).catch(() => this.reservedAt.delete(link))
  }

  /** There must be a direct link with `via`. */
  dial(via: PublicKey, peer: PublicKey, signal: AbortSignal): Promise<Connection> {
    return this.host.dial(peer, circuitThrough(via), signal)
  }
}
