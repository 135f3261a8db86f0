import type { PublicKey } from '../../../crypto/keys.ts'
import { networkLimits } from '../../limits.ts'
import type { LinkListener, Links } from '../transport/links.ts'
import type { Channel, Link, Network, NetworkListener } from '../transport/network.ts'

export interface Standby {
  link: Link
  run: string
}

interface Parts {
  links: Pick<Links, 'get' | 'send' | 'listen'>
  /** What is known of a member that others have links with, if it may be dialled on demand. */
  standbyOf(peer: PublicKey): Standby | undefined
  /** Frames wait for that member. */
  demand(peer: PublicKey): void
}

interface Waiting {
  frames: [Channel, Uint8Array][]
  sizeBytes: number
}

/**
 * The network as the kernel sees it. A member is up while there is a link with it, or while it is on
 * standby: then the first frame opens a link. Whenever a frame may have been lost, it goes down.
 */
export class OnDemandNetwork implements Network, LinkListener {
  /** The run of each member that the listener takes to be up. */
  private readonly announced = new Map<PublicKey, string>()
  private readonly waiting = new Map<PublicKey, Waiting>()
  /** The runs with which a link broke or could not be made. Hearsay does not bring them up again. */
  private readonly doubted = new Map<PublicKey, string>()
  private listener: NetworkListener | undefined

  constructor(private readonly parts: Parts) {
    parts.links.listen(this)
  }

  link(peer: PublicKey): Link | undefined {
    if (!this.announced.has(peer)) return undefined
    return (this.parts.links.get(peer) ?? this.parts.standbyOf(peer))?.link
  }

  send(peer: PublicKey, channel: Channel, frame: Uint8Array): void {
    if (!this.announced.has(peer) || this.parts.links.send(peer, channel, frame)) return
    const waiting = this.waiting.get(peer) ?? { frames: [], sizeBytes: 0 }
    this.waiting.set(peer, waiting)
    waiting.sizeBytes += frame.length
    if (waiting.sizeBytes <= networkLimits.unsentBytes) waiting.frames.push([channel, frame])
    if (waiting.frames.length === 1) this.parts.demand(peer)
  }

  listen(listener: NetworkListener): void {
    this.listener = listener
  }

  hasFramesFor(peer: PublicKey): boolean {
    return this.waiting.has(peer)
  }

  /** Others reach that member, and this peer must see for itself. */
  doubts(peer: PublicKey): boolean {
    const run = this.doubted.get(peer)
    return run !== undefined && run === this.parts.standbyOf(peer)?.run
  }

  refreshAll(members: PublicKey[]): void {
    for (const peer of new Set([...this.announced.keys(), ...members])) this.refresh(peer)
  }

  /** Tells the listener if the member has come, gone or restarted. */
  private refresh(peer: PublicKey): void {
    const standby = this.parts.standbyOf(peer)
    if (!this.doubts(peer)) this.doubted.delete(peer)
    const run = this.parts.links.get(peer)?.run ?? (this.doubts(peer) ? undefined : standby?.run)
    if (run === this.announced.get(peer)) return
    this.drop(peer)
    if (run === undefined) return
    this.announced.set(peer, run)
    this.listener?.up(peer)
  }

  /** No way to the member was found. */
  failed(peer: PublicKey): void {
    if (this.waiting.has(peer)) this.down(peer)
  }

  up(peer: PublicKey): void {
    this.doubted.delete(peer)
    this.refresh(peer)
    this.resumed(peer)
  }

  resumed(peer: PublicKey): void {
    const waiting = this.waiting.get(peer)
    if (!waiting) return
    this.waiting.delete(peer)
    for (const [channel, frame] of waiting.frames) this.parts.links.send(peer, channel, frame)
    if (waiting.sizeBytes <= networkLimits.unsentBytes) return
    this.drop(peer)
    this.refresh(peer)
  }

  retired(peer: PublicKey): void {
    this.refresh(peer)
    if (this.waiting.has(peer)) this.parts.demand(peer)
  }

  down(peer: PublicKey): void {
    const run = this.announced.get(peer)
    if (run !== undefined) this.doubted.set(peer, run)
    this.drop(peer)
  }

  frame(peer: PublicKey, channel: Channel, bytes: Uint8Array): void {
    this.listener?.frame(peer, channel, bytes)
  }

  /** The listener hears nothing more. */
  stop(): void {
    this.listener = undefined
    this.announced.clear()
    this.waiting.clear()
  }

  private drop(peer: PublicKey): void {
    this.waiting.delete(peer)
    if (this.announced.delete(peer)) this.listener?.down(peer)
  }
}
