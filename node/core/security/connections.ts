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
import { Links } from '../../platform/network/links.ts'
import { peerIdOf } from '../../platform/network/peer-id.ts'
import type { Store } from '../../platform/store/store.ts'
import { Admission, newsOf } from './admission.ts'
import { type Card, cards, type Entry } from './credentials.ts'
import type { Situation } from './diagnosis.ts'
import type { Invitations } from './invitations.ts'
import type { Roster } from './roster.ts'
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
  /** What this peer's card should say now. */
  describeSelf(): Omit<Card, 'serial'>
}

/** Keeps a link with every member of the roster, and tells each of them how the roster changes. */
export class Connections {
  readonly links: Links
  private readonly diallers = new Map<PublicKey, Dialler>()
  private state: 'waiting' | 'running' | 'stopped' = 'waiting'
  private cancelAddressCheck: Cancel | undefined

  constructor(private readonly parts: Parts) {
    const { roster, signer, incarnation } = parts
    this.links = new Links({
      ...parts,
      self: { key: signer.publicKey, version: parts.describeSelf().release, incarnation },
      gate: new Admission({ ...parts, changed: (entry, from) => this.changed(entry, from) }),
      nameOf: peer => roster.get(peer)?.name ?? peerIdOf(peer),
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
    })
    for (const { certificate } of roster.others()) this.diallerOf(certificate.peer)?.dialNow()

    const dialler = inviter && this.diallers.get(inviter)
    if (dialler && !(await within(clock, networkLimits.joinMs, dialler.reached))) {
      throw new AreError(
        'unreachable',
        `${roster.self.name} has joined, but then lost ${roster.get(inviter)?.name}. Run \`are up\` again: it needs no new token.`,
      )
    }
    await this.allTried(inviter ? networkLimits.joinMs : networkLimits.firstRoundMs)
  }

  async observe(): Promise<Situation> {
    const { roster, discovery } = this.parts
    await this.allTried(networkLimits.dialMs + networkLimits.firstRoundMs)
    const others = roster.others().map(({ certificate: { peer, name }, card }) => {
      const link = this.links.link(peer)
      const dialler = this.diallers.get(peer)
      const sighting = discovery?.of(peer)
      const heard = !!sighting && (!!link || sighting.at >= (dialler?.since ?? 0))
      return { name, card, link, failure: dialler?.failure, heard }
    })
    return {
      name: roster.self.name,
      card: roster.own.card,
      founder: roster.get(roster.network)?.name ?? 'its founder',
      others,
      strangers: (discovery?.all() ?? [])
        .filter(([peer]) => !roster.get(peer))
        .flatMap(([, { addresses }]) => dialOrder(addresses).slice(0, 1)),
    }
  }

  stop(): void {
    this.state = 'stopped'
    this.cancelAddressCheck?.()
    for (const dialler of this.diallers.values()) dialler.stop()
    this.links.stop()
  }

  private async allTried(limitMs: number): Promise<void> {
    const round = (): Promise<unknown> =>
      Promise.all([...this.diallers.values()].map(it => it.tried))
    // The second round is for members that the first one brought news of.
    await within(this.parts.clock, limitMs, round().then(round))
  }

  private diallerOf(peer: PublicKey): Dialler | undefined {
    if (this.state !== 'running') return undefined
    const { host, clock, roster, discovery } = this.parts
    const addressesOf = (): string[] => [
      ...(discovery?.of(peer)?.addresses ?? []),
      ...(roster.entry(peer)?.card.addresses ?? []),
    ]
    const dialler =
      this.diallers.get(peer) ?? new Dialler(peer, { host, clock, links: this.links, addressesOf })
    this.diallers.set(peer, dialler)
    return dialler
  }

  private changed(entry: Entry, from: PublicKey): void {
    const { peer } = entry.certificate
    // A peer that was restored from a backup may hear of a card of its own that it has forgotten.
    if (peer === this.parts.signer.publicKey) {
      this.renewCard()
      return
    }
    this.spread(entry, from)
    // A member that speaks for itself is connecting already.
    if (peer === from) this.diallerOf(peer)?.dialLater()
    else this.diallerOf(peer)?.dialNow()
  }

  private spread(entry: Entry, except?: PublicKey): void {
    this.parts.store.whenDurable(() => this.links.broadcast(newsOf([entry]), except))
  }

  private renewCard(): void {
    const { roster, signer, clock, describeSelf } = this.parts
    const { card: old, certificate, credentials } = roster.own
    const facts = describeSelf()
    if (isDeepStrictEqual({ ...facts, serial: old.serial }, old)) return
    const card = { ...facts, serial: Math.max(old.serial + 1, Math.floor(clock.now())) }
    const entry = {
      certificate,
      card,
      credentials: { ...credentials, card: cards.sign(signer, card) },
    }
    roster.add(entry)
    this.spread(entry)
  }

  /** A machine's addresses change under a running peer: a new lease, a VPN, a cable. */
  private checkAddressesLater(): void {
    this.cancelAddressCheck = this.parts.clock.after(networkLimits.addressCheckMs, () => {
      this.checkAddressesLater()
      this.renewCard()
    })
  }
}
