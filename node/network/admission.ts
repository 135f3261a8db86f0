import type { PublicKey } from '../../crypto/keys.ts'
import { unpack } from '../../crypto/packing.ts'
import { Rejection } from '../../crypto/rejection.ts'
import { networkLimits } from '../limits.ts'
import type { Store } from '../platform/store/store.ts'
import type { Incident } from './membership/changes.ts'
import { nameIn, whyOut } from './membership/exclusion.ts'
import { type Invitations, joinRequestSchema } from './membership/invitations.ts'
import type { Ledger } from './membership/ledger.ts'
import { readNews, writeNews } from './membership/news.ts'
import type { Change, Roster } from './membership/roster.ts'
import type { Presence } from './routing/presence.ts'
import type { Gate } from './transport/handshake.ts'
import { Refusal } from './transport/link-failure.ts'

interface Parts {
  store: Store
  roster: Roster
  invitations: Invitations
  presence(): Presence
  report(incident: Incident): void
  changed(change: Change, from: PublicKey): void
  spread(change: Change): void
}

/** Tells a former member why it is out, with statements that it can check. */
export function refusalOf(ledger: Ledger, peer: PublicKey): Refusal {
  const proof = ledger.statusOf(peer)?.exclusion?.proof
  const message = whyOut(ledger, peer) ?? 'The certificate is for another peer.'
  return new Refusal('membership', message, proof ? writeNews([proof]) : [])
}

/** Lets members in, and keeps the roster up with what they tell. */
export class Admission implements Gate {
  constructor(private readonly parts: Parts) {}

  isMember(peer: PublicKey): boolean {
    return this.parts.roster.ledger.isPresent(peer)
  }

  credentials(): Uint8Array {
    const { roster } = this.parts
    // The longest chain and a peer record fit one page.
    return roster.newsOf([], [roster.self.key])[0] as Uint8Array
  }

  /** The chain is enough, so a member is let in by peers that were off when it joined. */
  admit(peer: PublicKey, credentials: Uint8Array): void {
    const { roster, changed, spread } = this.parts
    const { statements, peerRecords } = readNews(credentials, 'The hello')
    if (
      statements.length > networkLimits.chainDepth + 1 ||
      statements.some(it => it.kind === 'removal')
    ) {
      throw new Rejection('The hello holds more than a chain of certificates.')
    }
    // Nothing that an outsider shows is stored.
    const ledger = roster.ledger.with(statements)
    if (!ledger.isPresent(peer)) throw refusalOf(ledger, peer)
    const change = roster.adopt(ledger, peerRecords)
    changed(change, peer)
    spread(change)
  }

  async join(peer: PublicKey, request: Uint8Array): Promise<Uint8Array[]> {
    const { invitations, changed, spread } = this.parts
    const change = invitations.redeem(
      peer,
      unpack(request, joinRequestSchema, 'The request to join'),
    )
    changed(change, peer)
    spread(change)
    return this.snapshot()
  }

  async snapshot(): Promise<Uint8Array[]> {
    const { roster, store } = this.parts
    const pages = roster.newsOf(
      roster.ledger.statements,
      roster.all().map(({ key }) => key),
    )
    const presences = this.parts.presence().snapshot()
    await store.durable()
    return [...pages, ...presences]
  }

  news(from: PublicKey, news: Uint8Array, via: 'link' | 'gossip'): boolean {
    const { roster, report, changed, spread } = this.parts
    if (!roster.ledger.isPresent(from)) return false
    const { statements, peerRecords } = readNews(news)
    let isSound = true
    // A bad item does not end the link, since each new link starts with the same snapshot.
    const onFault = ({ message }: Rejection): void => {
      isSound = false
      const reason = `Ignored news of a member. ${message}`
      report({ kind: 'tampering', peer: nameIn(roster.ledger, from), reason })
    }
    const change = roster.adopt(roster.ledger.with(statements, onFault), peerRecords, onFault)
    changed(change, from)
    const isWorthTelling = this.parts.presence().hear(news, via, onFault)
    // Gossipsub forwards a page that is sound. What is new in any other page is published from here.
    if (via === 'link' || !isSound) spread(change)
    return isSound && isWorthTelling
  }
}
