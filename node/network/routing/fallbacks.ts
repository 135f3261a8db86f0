import { LRUCache } from 'lru-cache'
import type { PublicKey } from '../../../crypto/keys.ts'
import { messageOf } from '../../errors.ts'
import { networkLimits } from '../../limits.ts'
import type { Cancel, Clock } from '../../platform/clock.ts'
import type { Log } from '../../platform/log.ts'
import type { Roster } from '../membership/roster.ts'
import type { Host } from '../transport/host.ts'
import type { Links } from '../transport/links.ts'
import { within } from '../transport/within.ts'
import type { Dialler } from './dialler.ts'
import { Lookup } from './lookup.ts'
import type { Neighbourhood } from './neighbourhood.ts'
import type { Presence } from './presence.ts'
import { Relay } from './relay.ts'

interface Parts {
  host: Host
  links: Links
  clock: Clock
  log: Log
  roster: Roster
  presence: Presence
  neighbourhood: Neighbourhood
  diallerOf(peer: PublicKey): Dialler | undefined
  found(peer: PublicKey, addresses: string[]): void
}

/** The ways to a member that is present, but not at its known addresses: a lookup, and relays. */
export class Fallbacks {
  private readonly relay: Relay
  private readonly lookup: Lookup
  /** The first is being looked up. */
  private readonly sought = new Set<PublicKey>()
  private readonly lookedUp = new LRUCache<string, true>({
    max: networkLimits.members,
    ttl: networkLimits.passOverMs,
  })
  private cancelPause: Cancel | undefined
  private stopped = false

  constructor(private readonly parts: Parts) {
    const { host, clock, roster, diallerOf } = parts
    this.relay = new Relay(host, clock)
    this.lookup = new Lookup(host, peer => {
      const reached = diallerOf(peer)?.lastGoodAddress ?? []
      return [...new Set([reached, roster.peerRecordOf(peer)?.addresses ?? []].flat())]
    })
  }

  /** Others look for a relay among this peer's standing links. */
  review(): void {
    for (const link of this.parts.links.all()) {
      if (link.lifetime.isStanding && !link.relay) this.relay.reserveAt(link)
    }
  }

  /** This peer has reached the member at a new address, which others may look up. */
  share(peer: PublicKey): void {
    this.lookup.share(peer)
  }

  async take(peer: PublicKey): Promise<void> {
    const { links, neighbourhood, log, roster } = this.parts
    if (!neighbourhood.isPresent(peer)) return
    this.seek(peer)
    for (const via of this.relaysFor(peer)) {
      const isLinked = await this.linkDirectly(via)
      if (links.get(peer) || this.stopped) return
      try {
        if (isLinked) return await this.dialThrough(via, peer)
      } catch (error) {
        const names = { peer: roster.ever(peer)?.name, via: roster.ever(via)?.name }
        log.debug({ ...names, reason: messageOf(error) }, 'failed to link through a relay')
      }
    }
  }

  stop(): void {
    this.stopped = true
    this.cancelPause?.()
  }

  /** The member's neighbours. One with many links is likely to be open to all. */
  private relaysFor(peer: PublicKey): PublicKey[] {
    const { links, presence, roster, diallerOf } = this.parts
    const scoreOf = (via: PublicKey): number => {
      if (links.isDirect(via)) return networkLimits.members + Math.random()
      return diallerOf(via)?.failure ? 0 : (presence.of(via)?.links.size ?? 0)
    }
    return [...presence.graph(peer)]
      .filter(via => via !== roster.self.key)
      .map(via => ({ via, score: scoreOf(via) }))
      .sort((a, b) => b.score - a.score)
      .slice(0, networkLimits.relaysTried)
      .map(({ via }) => via)
  }

  private async linkDirectly(peer: PublicKey): Promise<boolean> {
    const { links, clock, diallerOf } = this.parts
    const dialler = diallerOf(peer)
    if (!dialler || !(await within(clock, networkLimits.dialMs, dialler.attempt()))) return false
    return links.isDirect(peer)
  }

  private async dialThrough(via: PublicKey, peer: PublicKey): Promise<void> {
    const dial = new AbortController()
    const cancelTimeout = this.parts.clock.after(networkLimits.dialMs, () => dial.abort())
    const connection = await this.relay.dial(via, peer, dial.signal).finally(cancelTimeout)
    await this.parts.links.call(connection)
  }

  seek(peer: PublicKey): void {
    const key = `${peer} ${this.parts.presence.of(peer)?.run}`
    if (this.lookedUp.has(key) || this.sought.has(peer)) return
    this.lookedUp.set(key, true)
    if (this.sought.add(peer).size === 1) void this.lookUpNext()
  }

  /** One at a time, and with pauses, because a lookup opens links. */
  private async lookUpNext(): Promise<void> {
    const [peer] = this.sought
    if (peer === undefined) return
    const addresses = await this.lookup.find(peer).catch(() => [])
    if (this.stopped) return
    if (addresses.length > 0) this.parts.found(peer, addresses)
    this.cancelPause = this.parts.clock.after(networkLimits.lookupPauseMs, () => {
      this.sought.delete(peer)
      void this.lookUpNext()
    })
  }
}
