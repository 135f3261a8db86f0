import { LRUCache } from 'lru-cache'
import { z } from 'zod'
import { type PublicKey, publicKeySchema, type Signer } from '../../../crypto/keys.ts'
import { countSchema, pack, unpack } from '../../../crypto/packing.ts'
import { type Signed, SignedKind, signedSchema } from '../../../crypto/signed.ts'
import { networkLimits } from '../../limits.ts'
import type { Cancel, Clock } from '../../platform/clock.ts'
import { type OnFault, unlessFaulty } from '../membership/ledger.ts'
import type { Members } from '../membership/members.ts'
import { releaseSchema } from '../transport/control.ts'
import type { Identity } from '../transport/handshake.ts'
import type { Standby } from './on-demand-network.ts'
import { type Graph, reachedFrom } from './topology.ts'

const presenceSchema = z.object({
  release: releaseSchema,
  incarnation: z.string().max(128),
  run: z.string().max(128),
  /** The members with which it has a standing, direct link. */
  links: z.array(publicKeySchema),
  /** A presence replaces those with a lower serial. */
  serial: countSchema,
})

const presences = new SignedKind('presence', presenceSchema)

const sizeOf = ({ bytes, signature }: Signed): number => bytes.length + signature.length + 100

// Presences travel as pages of news, whose other fields `readNews` reads.
const pageSchema = z.object({
  presences: z
    .array(signedSchema.refine(it => sizeOf(it) <= networkLimits.presenceBytes))
    .default([]),
})

interface Heard extends Standby {
  serial: number
  links: Set<PublicKey>
  signed: Signed
}

interface Parts {
  self: Identity
  signer: Signer
  clock: Clock
  members: Members
  ownLinks(): PublicKey[]
  isLinked(peer: PublicKey): boolean
  publish(page: Uint8Array): void
  changed(): void
}

/**
 * Who has a standing link with whom. Each peer tells its own links, and only when they change, so a
 * quiet network sends nothing. A peer that dies drops out because its neighbours stop naming it.
 */
export class Presence {
  private readonly heard = new Map<PublicKey, Heard>()
  private readonly early = new LRUCache<PublicKey, Heard>({ max: networkLimits.earlyPresences })
  private told: string | undefined
  private serial = 0
  private cancelDelay: Cancel | undefined
  private cancelLull: Cancel | undefined
  private isStopped = false

  constructor(private readonly parts: Parts) {}

  /** What everyone has been told. A link counts only while both of its ends name it. */
  readonly toldGraph: Graph = peer => {
    const named = [...(this.of(peer)?.links ?? [])]
    return named.filter(other => this.parts.members.get(other) && this.of(other)?.links.has(peer))
  }

  /** The same, with this peer's own links as they are now. */
  readonly graph: Graph = peer =>
    peer === this.parts.self.key ? this.parts.ownLinks() : this.toldGraph(peer)

  of(peer: PublicKey): Heard | undefined {
    return this.heard.get(peer) ?? this.early.peek(peer)
  }

  snapshot(): Uint8Array[] {
    return pagesOf([...this.heard.values(), ...this.early.values()].map(({ signed }) => signed))
  }

  /** Returns false for a page of presences that were all known, and need go no further. */
  hear(page: Uint8Array, via: 'link' | 'gossip', onFault: OnFault): boolean {
    const told = unpack(page, pageSchema, 'The news of members').presences
    const fresh: Signed[] = []
    for (const signed of told) unlessFaulty(onFault, () => this.take(signed) && fresh.push(signed))
    if (fresh.length === 0) return told.length === 0
    if (via === 'link') for (const news of pagesOf(fresh)) this.parts.publish(news)
    this.parts.changed()
    return true
  }

  /** Call it when this peer's links or the members may have changed. */
  renew(): void {
    const { members, clock } = this.parts
    for (const [key, heard] of [...this.early.entries()]) if (members.get(key)) this.keep(heard)
    for (const key of this.heard.keys()) if (!members.get(key)) this.heard.delete(key)
    if (this.isStopped || this.told === this.linksNow().join()) return
    const { presenceDelayMs, presenceLullMs } = networkLimits
    this.cancelLull ??= clock.after(presenceLullMs, () => this.tell())
    if (this.cancelDelay || !this.isUrgent()) return
    // One link is enough to make a newcomer present, so after a random delay most need not tell.
    this.cancelDelay = clock.after(presenceDelayMs * (0.1 + Math.random()), () => {
      this.cancelDelay = undefined
      if (this.isUrgent()) this.tell()
    })
  }

  tellAgain(): void {
    this.told = undefined
    this.renew()
  }

  stop(): void {
    this.isStopped = true
    this.cancelDelay?.()
    this.cancelLull?.()
  }

  private linksNow(): PublicKey[] {
    return this.parts.ownLinks().sort()
  }

  /** Every presence goes to every member, so a change waits unless it bears on who is up. */
  private isUrgent(): boolean {
    const { self, isLinked } = this.parts
    const named = this.of(self.key)?.links
    if (this.told === undefined || !named || ![...named].every(isLinked)) return true
    const reached = reachedFrom(self.key, this.toldGraph)
    return this.linksNow().some(peer => !named.has(peer) && !reached.has(peer))
  }

  private tell(): void {
    const { self, signer, clock, publish, changed } = this.parts
    const links = this.linksNow()
    this.cancelLull?.()
    this.cancelLull = undefined
    if (this.told === links.join()) return
    this.told = links.join()
    this.serial = Math.max(this.serial + 1, Math.floor(clock.now()))
    const { version: release, incarnation, run } = self
    const presence = { release, incarnation, run, links, serial: this.serial }
    const signed = presences.sign(signer, presence)
    this.keep(heardFrom(signed, presence))
    for (const page of pagesOf([signed])) publish(page)
    changed()
  }

  private take(signed: Signed): boolean {
    const known = this.of(signed.signer)
    if (known && Buffer.compare(known.signed.bytes, signed.bytes) === 0) return false
    const heard = heardFrom(signed, presences.open(signed))
    if (signed.signer === this.parts.self.key) {
      // Serials come from the clock, so one of an earlier run may be higher, and would hide this run's.
      if (heard.serial >= this.serial) this.outbid(heard.serial)
      return false
    }
    if (heard.serial <= (known?.serial ?? -1)) return false
    this.keep(heard)
    return true
  }

  private outbid(serial: number): void {
    this.serial = serial
    this.tellAgain()
  }

  private keep(heard: Heard): void {
    const { signer } = heard.signed
    this.early.delete(signer)
    if (this.parts.members.get(signer)) this.heard.set(signer, heard)
    else this.early.set(signer, heard)
  }
}

function heardFrom(signed: Signed, presence: z.infer<typeof presenceSchema>): Heard {
  const { release: version, incarnation, run, links, serial } = presence
  const link = { version, incarnation, clockSkewMs: 0, onStandby: true }
  return { link, run, serial, links: new Set(links), signed }
}

function pagesOf(all: Signed[]): Uint8Array[] {
  const pages: Signed[][] = []
  let roomBytes = 0
  for (const signed of all) {
    if (sizeOf(signed) > roomBytes) {
      pages.push([])
      roomBytes = networkLimits.newsBytes
    }
    roomBytes -= sizeOf(signed)
    pages.at(-1)?.push(signed)
  }
  return pages.map(page => pack({ presences: page }))
}
