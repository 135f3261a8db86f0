import { z } from 'zod'
import type { PublicKey } from '../../../crypto/keys.ts'
import { pack, unpack } from '../../../crypto/packing.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import { networkLimits } from '../../limits.ts'
import type { Log } from '../../platform/log.ts'
import type { Gate } from '../../platform/network/handshake.ts'
import type { Store } from '../../platform/store/store.ts'
import { credentialsSchema, type Entry } from './credentials.ts'
import { type Invitations, joinRequestSchema } from './invitations.ts'
import type { Roster } from './roster.ts'

// News of other kinds, such as a later release's, has other fields and is ignored.
const newsSchema = z.object({
  members: z.array(credentialsSchema).max(networkLimits.membersPerFrame).default([]),
})

export function newsOf(entries: Entry[]): Uint8Array {
  return pack({ members: entries.map(entry => entry.credentials) })
}

interface Parts {
  store: Store
  log: Log
  roster: Roster
  invitations: Invitations
  /** A member is new or has a new card, by the word of `from`. */
  changed(entry: Entry, from: PublicKey): void
}

/** Lets members in, and keeps the roster up with what they tell. */
export class Admission implements Gate {
  constructor(private readonly parts: Parts) {}

  credentials(): Uint8Array {
    return pack(this.parts.roster.own.credentials)
  }

  /** The certificate is enough, so a member is let in by peers that were off when it joined. */
  admit(peer: PublicKey, credentials: Uint8Array): void {
    const entry = this.parts.roster.open(unpack(credentials, credentialsSchema, 'The hello'))
    if (entry.certificate.peer !== peer) throw new Rejection('The certificate is for another peer.')
    this.learn(entry, peer)
  }

  async join(peer: PublicKey, request: Uint8Array): Promise<Uint8Array> {
    const { store, log, roster, invitations, changed } = this.parts
    const entry = invitations.redeem(
      peer,
      unpack(request, joinRequestSchema, 'The request to join'),
    )
    await store.durable()
    log.info({ peer: entry.certificate.name, access: entry.certificate.level }, 'admitted a member')
    changed(entry, peer)
    return pack({ joiner: entry.credentials, inviter: roster.own.credentials })
  }

  async briefing(): Promise<Uint8Array[]> {
    const entries = this.parts.roster.entries()
    const pages: Uint8Array[] = []
    while (entries.length > 0) pages.push(newsOf(entries.splice(0, networkLimits.membersPerFrame)))
    await this.parts.store.durable()
    return pages
  }

  news(from: PublicKey, news: Uint8Array): void {
    const { roster, log } = this.parts
    for (const credentials of unpack(news, newsSchema, 'The news of members').members) {
      try {
        this.learn(roster.open(credentials), from)
      } catch (error) {
        // The teller may run a newer release, and would only repeat this on a new link.
        if (!(error instanceof Rejection)) throw error
        log.warn(
          { peer: roster.get(from)?.name, reason: error.message },
          'ignored news of a member',
        )
      }
    }
  }

  private learn(entry: Entry, from: PublicKey): void {
    const changed = this.parts.roster.add(entry)
    if (changed) this.parts.changed(changed, from)
  }
}
