import { isDeepStrictEqual } from 'node:util'
import type { PublicKey, Signer } from '../../../crypto/keys.ts'
import { AreError } from '../../errors.ts'
import { networkLimits } from '../../limits.ts'
import type { Cancel, Clock } from '../../platform/clock.ts'
import type { Log } from '../../platform/log.ts'
import { dialOrder } from '../../platform/network/addresses.ts'
import { Dialler } from '../../platform/network/dialler.ts'
import type { Discovery } from '../../platform/network/discovery.ts'
import type { Host } from '../../platform/network/host.ts'
import { Refusal } from '../../platform/network/link-failure.ts'
import { Links } from '../../platform/network/links.ts'
import { peerIdOf } from '../../platform/network/peer-id.ts'
import type { Store } from '../../platform/store/store.ts'
import { Admission, dismissal } from './admission.ts'
import type { Incident } from './audit.ts'
import { type Card, cards } from './card.ts'
import { changesBetween } from './changes.ts'
import type { RawDeed } from './deed.ts'
import type { Situation } from './diagnosis.ts'
import { nameIn, noticeOfExclusion } from './exclusion.ts'
import type { Invitations } from './invitations.ts'
import type { Change, Roster } from './roster.ts'
import { within } from './within.ts'

interface Parts {
  store: Store
  clock: Clock
  log: Log
  signer: Signer
  incarnation: string
  host: Host
  discovery: Discovery | undefined
  roster: Roster
  invitations: Invitations
  report(incident: Incident): void
  /** What this peer's card should say now. */
  describeSelf(): Omit<Card, 'serial'>
}

/** Keeps a link with every member of the roster, and tells each of them how the roster changes. */
export class Connections {
  readonly links: Links
  private readonly diallers = new Map<PublicKey, Dialler>()
  /** While this peer is out: the members that know it, and so need not be dialled. */
  private readonly informed = new Set<PublicKey>()
  private onInformed: (() => void) | undefined
  private state: 'waiting' | 'running' | 'stopped' = 'waiting'
  private cancelAddressCheck: Cancel | undefined

  constructor(private readonly parts: Parts) {
    const { roster, signer, incarnation } = parts
    this.links = new Links({
      ...parts,
      self: { key: signer.publicKey, version: parts.describeSelf().release, incarnation },
      gate: new Admission({
        ...parts,
        changed: (change, from) => this.changed(change, from),
        spread: change => this.spread(change),
      }),
      nameOf: peer => nameIn(roster.ledger, peer),
      turnedAway: (peer, cause) => {
        const isRefusal = cause instanceof Refusal
        parts.report({
          kind: isRefusal || !roster.get(peer) ? 'membership' : 'refusal',
          peer: nameIn(roster.ledger, peer),
          reason: `${isRefusal ? 'Refused a peer' : 'Dropped a connection'}. ${cause.message}`,
        })
      },
    })
    parts.discovery?.watch(peer => this.diallers.get(peer)?.dialNow())
    this.renewCard()
  }

  /** After a join, `inviter` is the one member that must be reached. */
  async start(inviter?: PublicKey): Promise<void> {
    const { clock, roster } = this.parts
    if (this.state !== 'waiting') return
    this.state = 'running'
    this.checkAddressesLater()
    await this.links.serve({
      up: peer => this.diallerOf(peer)?.up(),
      confirmed: peer => this.diallers.get(peer)?.confirmed(),
      down: peer => this.diallers.get(peer)?.down(),
      refused: peer => this.refusedBy(peer),
    })
    for (const { key } of roster.others()) this.diallerOf(key)?.dialNow()

    const dialler = inviter && this.diallers.get(inviter)
    if (dialler && !(await within(clock, networkLimits.joinMs, dialler.reached))) {
      throw new AreError(
        'unreachable',
        `${roster.self.name} has joined, but then lost ${roster.get(inviter)?.name}. Run \`are up\` again: it needs no new token.`,
      )
    }
    await this.allTried(inviter ? networkLimits.joinMs : networkLimits.firstRoundMs)
  }

  /** Stores deeds that this peer has signed, and tells the others. */
  enact(deeds: RawDeed[]): void {
    const { roster } = this.parts
    const change = roster.adopt(
      roster.ledger.with(deeds, fault => {
        throw new AreError('conflict', fault.message)
      }),
    )
    this.changed(change)
    this.spread(change)
  }

  /** For a peer that is out. Waits for these members to know it, and returns those that do. */
  async informedOf(peers: PublicKey[]): Promise<PublicKey[]> {
    const all = Promise.withResolvers<void>()
    this.onInformed = () => peers.every(peer => this.informed.has(peer)) && all.resolve()
    this.onInformed()
    await within(this.parts.clock, networkLimits.leaveMs, all.promise)
    return [...this.informed]
  }

  async observe(): Promise<Situation> {
    const { roster, discovery } = this.parts
    await this.allTried(networkLimits.dialMs + networkLimits.firstRoundMs)
    const others = roster.others().map(({ key: peer, name }) => {
      const card = roster.cardOf(peer)
      const link = this.links.link(peer)
      const dialler = this.diallers.get(peer)
      const sighting = discovery?.of(peer)
      const heard = !!sighting && (!!link || sighting.at >= (dialler?.since ?? 0))
      return { name, card, link, failure: dialler?.failure, heard }
    })
    return {
      name: roster.self.name,
      card: this.parts.describeSelf(),
      exclusion: noticeOfExclusion(roster.ledger, roster.self.key),
      founder: nameIn(roster.ledger, roster.network),
      admins: roster.admins().map(({ name }) => name),
      unsettled: roster.ledger
        .standings()
        .filter(
          ({ office, exclusion }) =>
            office && (exclusion?.disputed || exclusion?.cause === 'displaced'),
        )
        .map(({ certificate }) => ({ name: certificate.name, peerId: peerIdOf(certificate.peer) })),
      others,
      strangers: (discovery?.all() ?? [])
        .filter(([peer]) => !roster.get(peer))
        .flatMap(([, { addresses }]) => dialOrder(addresses).slice(0, 1)),
    }
  }

  stop(): Promise<void> {
    this.state = 'stopped'
    this.cancelAddressCheck?.()
    for (const dialler of this.diallers.values()) dialler.stop()
    return this.links.stop()
  }

  private async allTried(limitMs: number): Promise<void> {
    const round = (): Promise<unknown> =>
      Promise.all([...this.diallers.values()].map(it => it.tried))
    // The second round is for members that the first one brought news of.
    await within(this.parts.clock, limitMs, round().then(round))
  }

  private diallerOf(peer: PublicKey): Dialler | undefined {
    const { host, clock, roster, discovery } = this.parts
    if (this.state !== 'running' || !roster.get(peer) || this.informed.has(peer)) return undefined
    const addressesOf = (): string[] => [
      ...(discovery?.of(peer)?.addresses ?? []),
      ...(roster.cardOf(peer)?.addresses ?? []),
    ]
    const dialler =
      this.diallers.get(peer) ?? new Dialler(peer, { host, clock, links: this.links, addressesOf })
    this.diallers.set(peer, dialler)
    return dialler
  }

  private stopDialling(peer: PublicKey): void {
    this.diallers.get(peer)?.stop()
    this.diallers.delete(peer)
  }

  private refusedBy(peer: PublicKey): void {
    if (!this.parts.roster.own.exclusion) return
    this.informed.add(peer)
    this.stopDialling(peer)
    this.onInformed?.()
  }

  private changed({ before, cards }: Change, from?: PublicKey): void {
    const { roster, report } = this.parts
    const { ledger, self } = roster
    const toDial = new Set(cards)
    if (ledger !== before) {
      for (const incident of changesBetween(before, ledger, self.key)) report(incident)
      if (!roster.own.exclusion) this.informed.clear()
      for (const { certificate } of ledger.standings()) {
        const { peer } = certificate
        if (ledger.isPresent(peer)) {
          if (!this.diallers.has(peer)) toDial.add(peer)
        } else if (before.isPresent(peer)) {
          this.stopDialling(peer)
          this.links.expel(peer, dismissal(ledger, peer))
        }
      }
    }
    // A peer that was restored from a backup may hear of a card of its own that it has forgotten.
    if (toDial.delete(self.key)) this.renewCard()
    for (const peer of toDial) {
      // A member that speaks for itself is connecting already.
      if (peer === from) this.diallerOf(peer)?.dialLater()
      else this.diallerOf(peer)?.dialNow()
    }
  }

  private spread({ deeds, cards }: Change): void {
    const { store, roster, log } = this.parts
    // The store's other waiters must be told too, so a failure here may only reject a promise.
    const publish = (page: Uint8Array): void => {
      this.links.publish(page).catch(err => log.error({ err }, 'failed to publish news'))
    }
    for (const page of roster.newsOf(deeds, cards)) store.whenDurable(() => publish(page))
  }

  private renewCard(): void {
    const { roster, signer, clock, describeSelf } = this.parts
    const { serial = 0, ...old } = roster.cardOf(signer.publicKey) ?? {}
    const facts = describeSelf()
    if (isDeepStrictEqual(facts, old)) return
    const card = { ...facts, serial: Math.max(serial + 1, Math.floor(clock.now())) }
    this.spread(roster.adopt(roster.ledger, [cards.sign(signer, card)]))
  }

  /** A machine's addresses change under a running peer: a new lease, a VPN, a cable. */
  private checkAddressesLater(): void {
    this.cancelAddressCheck = this.parts.clock.after(networkLimits.addressCheckMs, () => {
      this.checkAddressesLater()
      this.renewCard()
    })
  }
}
