import type { PublicKey, Signer } from '../../../crypto/keys.ts'
import { networkLimits } from '../../limits.ts'
import type { Cancel, Clock } from '../../platform/clock.ts'
import type { Log } from '../../platform/log.ts'
import type { Roster } from '../membership/roster.ts'
import type { Bootstrap } from '../transport/bootstrap.ts'
import type { Discovery } from '../transport/discovery.ts'
import type { Identity } from '../transport/handshake.ts'
import type { Host } from '../transport/host.ts'
import type { Links } from '../transport/links.ts'
import { BootstrapDialler } from './bootstrap-dialler.ts'
import { Dialler, type Need } from './dialler.ts'
import { Fallbacks } from './fallbacks.ts'
import { Neighbourhood } from './neighbourhood.ts'
import { OnDemandNetwork, type Standby } from './on-demand-network.ts'
import { Presence } from './presence.ts'

interface Parts {
  self: Identity
  signer: Signer
  host: Host
  links: Links
  clock: Clock
  log: Log
  roster: Roster
  discovery: Discovery | undefined
  bootstrap: Bootstrap[]
  neighbours: number
  mayDial(peer: PublicKey): boolean
  publish(page: Uint8Array): void
}

/** Decides whom to dial and when, and who counts as reachable without a link. */
export class Routing {
  readonly network: OnDemandNetwork
  readonly presence: Presence
  readonly neighbourhood: Neighbourhood
  readonly bootstraps: BootstrapDialler[]
  private readonly fallbacks: Fallbacks
  private readonly diallers = new Map<PublicKey, Dialler>()
  /** Addresses that came from a lookup, or from a bootstrap address. */
  private readonly hints = new Map<PublicKey, string[]>()
  private bootstrapped: Promise<unknown> | undefined
  private cancelRound: Cancel | undefined
  private isReviewDue = false
  private isRunning = false

  constructor(private readonly parts: Parts) {
    const { links, roster } = parts
    const diallerOf = (peer: PublicKey): Dialler | undefined => this.diallerOf(peer)
    const presence = new Presence({
      ...parts,
      members: roster,
      ownLinks: () =>
        links.all().flatMap(({ peer, relay, lifetime }) => {
          return lifetime.isStanding && !relay ? peer : []
        }),
      isLinked: peer => links.isDirect(peer),
      changed: () => this.reviewSoon(),
    })
    const neighbourhood = new Neighbourhood({ ...parts, presence, diallerOf })
    this.presence = presence
    this.neighbourhood = neighbourhood
    this.network = new OnDemandNetwork({
      links,
      standbyOf: peer => this.standbyOf(peer),
      demand: peer => diallerOf(peer)?.dialUrgently(),
    })
    this.fallbacks = new Fallbacks({
      ...{ ...parts, presence, neighbourhood, diallerOf },
      found: (peer, addresses) => this.hint(peer, addresses),
    })
    const bootstrapping = {
      ...parts,
      isMember: (peer: PublicKey) => roster.get(peer) !== undefined,
      isReachable: (peer: PublicKey) => !parts.mayDial(peer) || !!this.network.link(peer),
      found: async (peer: PublicKey, address: string) => {
        this.hint(peer, [address])
        const dialler = diallerOf(peer)
        if (dialler) dialler.lastGoodAddress = address
        this.fallbacks.share(peer)
        await dialler?.tried
      },
    }
    this.bootstraps = parts.bootstrap.map(address => new BootstrapDialler(address, bootstrapping))
    parts.discovery?.watch(peer => this.diallers.has(peer) && this.moved(peer))
  }

  /** `serveLinks` is called once there can be diallers, which a link that comes up tells. */
  async start(serveLinks: () => Promise<void>): Promise<void> {
    this.isRunning = true
    await serveLinks()
    if (!this.isRunning) return
    for (const { key } of this.parts.roster.others()) this.moved(key)
    this.bootstrapped = Promise.all(this.bootstraps.map(dialler => dialler.start()))
    this.nextRound()
  }

  diallerOf(peer: PublicKey): Dialler | undefined {
    if (!this.isRunning || !this.parts.mayDial(peer)) return undefined
    const dialler = this.diallers.get(peer) ?? this.newDialler(peer)
    this.diallers.set(peer, dialler)
    return dialler
  }

  /** The member is new, or has new addresses. One that speaks for itself is connecting already. */
  moved(peer: PublicKey, isCalling = false): void {
    const dialler = this.diallerOf(peer)
    this.neighbourhood.reconsider(peer)
    if (isCalling) dialler?.dialLater()
    else if (this.needOf(peer)) dialler?.dialNow()
    this.reviewSoon()
  }

  stopDialling(peer: PublicKey): void {
    this.diallers.get(peer)?.stop()
    this.diallers.delete(peer)
    this.hints.delete(peer)
    this.reviewSoon()
  }

  /** Resolves once each member that this peer wants a link with now has been tried. */
  async tried(): Promise<void> {
    this.review()
    const wanted = [...this.diallers].filter(([peer]) => this.needOf(peer))
    await Promise.all([this.bootstrapped, ...wanted.map(([, dialler]) => dialler.tried)])
  }

  reviewSoon(): void {
    if (this.isReviewDue) return
    this.isReviewDue = true
    this.parts.clock.soon(() => this.review())
  }

  stop(): void {
    this.isRunning = false
    this.cancelRound?.()
    for (const part of [this.network, this.presence, ...this.bootstraps]) part.stop()
    for (const dialler of this.diallers.values()) dialler.stop()
    this.fallbacks.stop()
  }

  private review(): void {
    this.isReviewDue = false
    if (!this.isRunning) return
    this.neighbourhood.review()
    this.fallbacks.review()
    this.presence.renew()
    this.network.refreshAll([...this.diallers.keys()])
    for (const dialler of this.diallers.values()) dialler.resume()
  }

  private nextRound(): void {
    this.cancelRound = this.parts.clock.after(networkLimits.reviewMs, () => this.nextRound())
    this.review()
    this.neighbourhood.nextRound()
  }

  private standbyOf(peer: PublicKey): Standby | undefined {
    const { neighbourhood, presence, parts } = this
    const isOnDemand = neighbourhood.isPresent(peer) && neighbourhood.isLarge
    return isOnDemand && parts.mayDial(peer) ? presence.of(peer) : undefined
  }

  private needOf(peer: PublicKey): Need | undefined {
    const { network, neighbourhood } = this
    if (network.hasFramesFor(peer)) return 'frames'
    if (!neighbourhood.isLarge || network.doubts(peer)) return 'link'
    return neighbourhood.isChosen(peer) ? 'neighbour' : undefined
  }

  private hint(peer: PublicKey, addresses: string[]): void {
    this.hints.set(peer, addresses)
    this.moved(peer)
  }

  private newDialler(peer: PublicKey): Dialler {
    const { roster, discovery } = this.parts
    return new Dialler(peer, {
      ...this.parts,
      need: () => this.needOf(peer),
      addresses: () => [
        ...(this.hints.get(peer) ?? []),
        ...(discovery?.of(peer)?.addresses ?? []),
        ...(roster.peerRecordOf(peer)?.addresses ?? []),
      ],
      fallBack: () => this.fallbacks.take(peer),
      missed: () => {
        // A fallback runs only while there is no link, so a member that came through a relay is looked up here.
        if (this.parts.links.get(peer)) this.fallbacks.seek(peer)
        this.neighbourhood.passOver(peer)
        this.reviewSoon()
      },
      failed: () => this.network.failed(peer),
    })
  }
}
