import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import type { PublicKey, Signer } from '../../crypto/keys.ts'
import { AreError } from '../errors.ts'
import { networkLimits } from '../limits.ts'
import type { Cancel, Clock } from '../platform/clock.ts'
import type { Log } from '../platform/log.ts'
import type { Store } from '../platform/store/store.ts'
import { Admission, refusalOf } from './admission.ts'
import type { Situation } from './diagnosis.ts'
import type { Incident } from './membership/changes.ts'
import { changesBetween } from './membership/changes.ts'
import { nameIn, noticeOfExclusion } from './membership/exclusion.ts'
import type { Invitations } from './membership/invitations.ts'
import { type PeerRecord, peerRecords } from './membership/peer-record.ts'
import type { Change, Roster } from './membership/roster.ts'
import type { RawStatement } from './membership/statement.ts'
import { Routing } from './routing/routing.ts'
import { dialOrder } from './transport/addresses.ts'
import type { Bootstrap } from './transport/bootstrap.ts'
import type { Discovery } from './transport/discovery.ts'
import type { Identity } from './transport/handshake.ts'
import type { Host } from './transport/host.ts'
import { Refusal } from './transport/link-failure.ts'
import { Links, type LinkWatcher } from './transport/links.ts'
import type { Witness } from './transport/network.ts'
import { peerIdOf } from './transport/peer-id.ts'
import type { Topic } from './transport/services.ts'
import { within } from './transport/within.ts'

interface Parts {
  store: Store
  clock: Clock
  log: Log
  signer: Signer
  incarnation: string
  witness: Witness
  host: Host
  discovery: Discovery | undefined
  roster: Roster
  invitations: Invitations
  bootstrap: Bootstrap[]
  neighbours: number
  notice(bytes: Uint8Array): boolean
  report(incident: Incident): void
  /** What this peer's own record should say now. */
  describeSelf(): Omit<PeerRecord, 'serial'>
}

/** Links this peer with the members of the roster, and tells them how the roster changes. */
export class Connections {
  readonly links: Links
  readonly routing: Routing
  private readonly self: Identity
  /** While this peer is out: the members that know it, and so need not be dialled. */
  private readonly informed = new Set<PublicKey>()
  private onInformed: (() => void) | undefined
  private state: 'waiting' | 'running' | 'stopped' = 'waiting'
  private cancelAddressCheck: Cancel | undefined

  constructor(private readonly parts: Parts) {
    const { roster, signer, incarnation } = parts
    const version = parts.describeSelf().release
    const self = { key: signer.publicKey, version, incarnation, run: randomUUID() }
    this.self = self
    this.links = new Links({
      ...parts,
      self,
      keeps: peer => this.routing.neighbourhood.keeps(peer),
      gate: new Admission({
        ...parts,
        presence: () => this.routing.presence,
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
    this.routing = new Routing({
      ...parts,
      self,
      links: this.links,
      mayDial: peer => peer !== self.key && !!roster.get(peer) && !this.informed.has(peer),
      publish: page => this.publish('members', page),
    })
    this.renewPeerRecord()
  }

  /** After a join, `inviter` is the one member that must be reached. */
  async start(inviter?: PublicKey): Promise<void> {
    const { clock, roster } = this.parts
    if (this.state !== 'waiting') return
    this.state = 'running'
    this.checkAddressesLater()
    const { routing } = this
    const watcher: LinkWatcher = {
      up(peer) {
        routing.diallerOf(peer)?.up()
        routing.reviewSoon()
      },
      confirmed: peer => routing.diallerOf(peer)?.confirmed(),
      down(peer) {
        routing.diallerOf(peer)?.down()
        routing.reviewSoon()
      },
      changed: () => routing.reviewSoon(),
      refused: peer => this.refusedBy(peer),
    }
    await routing.start(() => this.links.serve(watcher))

    const dialler = inviter && routing.diallerOf(inviter)
    if (dialler) dialler.dialNow()
    if (dialler && !(await within(clock, networkLimits.joinMs, dialler.reached))) {
      throw new AreError(
        'unreachable',
        `${roster.self.name} has joined, but then lost ${roster.get(inviter)?.name}. Run \`are up\` again: it needs no new token.`,
      )
    }
    await this.allTried(inviter ? networkLimits.joinMs : networkLimits.firstRoundMs)
  }

  /** To the members this is a restart. */
  beginAnew(incarnation: string): void {
    Object.assign(this.self, { incarnation, run: randomUUID() })
    this.links.dropAll()
    this.routing.presence.tellAgain()
  }

  /** Stores statements that this peer has signed, and tells the others. */
  commit(statements: RawStatement[]): void {
    const { roster } = this.parts
    const change = roster.adopt(
      roster.ledger.with(statements, fault => {
        throw new AreError('conflict', fault.message)
      }),
    )
    this.changed(change)
    this.spread(change)
  }

  /** It never throws: the store's other waiters must be told too. */
  publish(topic: Topic, bytes: Uint8Array): void {
    this.links.publish(topic, bytes).catch(err => {
      this.parts.log.error({ err }, 'failed to publish news')
    })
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
    const { routing } = this
    // A large network does not keep dialling each absent member.
    const untried = roster.others().flatMap(({ key }) => {
      const dialler = routing.diallerOf(key)
      return dialler && !dialler.failure && !routing.network.link(key) ? dialler : []
    })
    const limitMs = networkLimits.dialMs + networkLimits.firstRoundMs
    const attempts = Promise.all(untried.map(dialler => dialler.attempt()))
    await Promise.all([this.allTried(limitMs), within(this.parts.clock, limitMs, attempts)])
    const others = roster.others().map(({ key: peer, name }) => {
      const peerRecord = roster.peerRecordOf(peer)
      const link = routing.network.link(peer)
      const dialler = routing.diallerOf(peer)
      const sighting = discovery?.of(peer)
      const heard = !!sighting && (!!link || sighting.at >= (dialler?.since ?? 0))
      const relay = this.links.get(peer)?.relay
      const via = relay && nameIn(roster.ledger, relay)
      const isPresent = routing.neighbourhood.isPresent(peer)
      const failure = this.links.mismatchWith(peer) ?? dialler?.failure
      return { name, peerRecord, link, via, isPresent, failure, heard }
    })
    return {
      name: roster.self.name,
      peerRecord: this.parts.describeSelf(),
      exclusion: noticeOfExclusion(roster.ledger, roster.self.key),
      founder: nameIn(roster.ledger, roster.network),
      admins: roster.admins().map(({ name }) => name),
      unsettled: roster.ledger
        .statuses()
        .filter(
          ({ adminCertificate, exclusion }) =>
            adminCertificate && (exclusion?.disputed || exclusion?.cause === 'displaced'),
        )
        .map(({ certificate }) => ({ name: certificate.name, peerId: peerIdOf(certificate.peer) })),
      others,
      bootstraps: routing.bootstraps.map(({ bootstrap, member, isSelf, failure }) => ({
        address: bootstrap.text,
        leadsTo: isSelf ? roster.self.name : member && nameIn(roster.ledger, member),
        failure: isSelf ? undefined : failure,
      })),
      strangers: (discovery?.all() ?? [])
        .filter(([peer]) => !roster.get(peer))
        .flatMap(([, { addresses }]) => dialOrder(addresses).slice(0, 1)),
    }
  }

  async stop(): Promise<void> {
    this.state = 'stopped'
    this.cancelAddressCheck?.()
    this.routing.stop()
    await this.links.stop()
  }

  private async allTried(limitMs: number): Promise<void> {
    const round = (): Promise<void> => this.routing.tried()
    // The second round is for members that the first one brought news of.
    await within(this.parts.clock, limitMs, round().then(round))
  }

  private refusedBy(peer: PublicKey): void {
    if (!this.parts.roster.own.exclusion) return
    this.informed.add(peer)
    this.routing.stopDialling(peer)
    this.onInformed?.()
  }

  private changed({ before, peerRecords }: Change, from?: PublicKey): void {
    const { roster, report } = this.parts
    const { ledger, self } = roster
    const toDial = new Set(peerRecords)
    if (ledger !== before) {
      for (const incident of changesBetween(before, ledger, self.key)) report(incident)
      const forgiven = roster.own.exclusion ? [] : [...this.informed]
      if (!roster.own.exclusion) this.informed.clear()
      for (const { certificate } of ledger.statuses()) {
        const { peer } = certificate
        if (ledger.isPresent(peer)) {
          if (!before.isPresent(peer) || forgiven.includes(peer)) toDial.add(peer)
        } else if (before.isPresent(peer)) {
          this.routing.stopDialling(peer)
          this.links.expel(peer, refusalOf(ledger, peer))
        }
      }
    }
    // A peer that was restored from a backup may hear of a newer record of its own, and must outbid it.
    if (toDial.delete(self.key)) this.renewPeerRecord()
    for (const peer of toDial) this.routing.moved(peer, peer === from)
  }

  private spread({ statements, peerRecords }: Change): void {
    const { store, roster } = this.parts
    for (const page of roster.newsOf(statements, peerRecords)) {
      store.whenDurable(() => this.publish('members', page))
    }
  }

  private renewPeerRecord(): void {
    const { roster, signer, clock, describeSelf } = this.parts
    const { serial = 0, ...old } = roster.peerRecordOf(signer.publicKey) ?? {}
    const facts = describeSelf()
    if (isDeepStrictEqual(facts, old)) return
    const peerRecord = { ...facts, serial: Math.max(serial + 1, Math.floor(clock.now())) }
    this.spread(roster.adopt(roster.ledger, [peerRecords.sign(signer, peerRecord)]))
  }

  /** A machine's addresses change under a running peer: a new lease, a VPN, a cable. */
  private checkAddressesLater(): void {
    this.cancelAddressCheck = this.parts.clock.after(networkLimits.addressCheckMs, () => {
      this.checkAddressesLater()
      this.renewPeerRecord()
    })
  }
}
