import { z } from 'zod'
import { peerNamePattern } from '../../../agents/formats/names.ts'
import { issueCertificate, type Level, openClaim } from '../../../crypto/certificate.ts'
import { hashOf } from '../../../crypto/hash.ts'
import { newSecret, secretSchema, writeToken } from '../../../crypto/invitation.ts'
import type { PublicKey, Signer } from '../../../crypto/keys.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import { AreError } from '../../errors.ts'
import { hour, networkLimits } from '../../limits.ts'
import type { Clock } from '../../platform/clock.ts'
import { Maps } from '../../platform/store/maps.ts'
import type { Store } from '../../platform/store/store.ts'
import { credentialsSchema, type Entry, smallSignedSchema } from './credentials.ts'
import type { Roster } from './roster.ts'

export const joinRequestSchema = z.object({
  secret: secretSchema,
  name: z.string().regex(peerNamePattern),
  claim: smallSignedSchema,
  card: smallSignedSchema,
})

export type JoinRequest = z.infer<typeof joinRequestSchema>

export const welcomeSchema = z.object({ joiner: credentialsSchema, inviter: credentialsSchema })

interface Issued {
  level: Level
  expiresAt: number
  usedBy?: PublicKey
}

/** The inviter's side of joining. It stores only the hash of each secret. */
export class Invitations {
  private readonly issued: Maps<Issued>

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly roster: Roster,
    private readonly signer: Signer,
  ) {
    this.issued = new Maps(store, 'invitation')
  }

  async invite(level: Level, addresses: string[]): Promise<{ token: string; expiresAt: number }> {
    const { network, self, own } = this.roster
    if (!own.certificate.admin) {
      const founder = this.roster.get(network)?.name ?? 'the founder'
      throw new AreError(
        'forbidden',
        `${self.name} cannot invite: only ${founder}, which founded this network, can. Run \`are invite\` on ${founder}.`,
      )
    }
    const now = this.clock.now()
    for (const [id, { expiresAt }] of this.issued.entries(network)) {
      if (expiresAt <= now) this.issued.delete(network, id)
    }
    if (this.issued.size(network) >= networkLimits.invitations) {
      throw new AreError(
        'conflict',
        `${self.name} has made ${networkLimits.invitations} tokens that have not expired yet. Use one of them, or wait until one expires.`,
      )
    }
    const secret = newSecret()
    const expiresAt = now + networkLimits.invitationMs
    this.issued.put(network, hashOf(secret), { level, expiresAt })
    await this.store.durable()
    const token = writeToken({
      network,
      inviter: self.key,
      inviterName: self.name,
      addresses,
      secret,
    })
    return { token, expiresAt }
  }

  /**
   * Spends the token and adds the peer to the roster, in one batch. A refusal spends nothing, and a
   * peer that missed the answer may ask again.
   */
  redeem(peer: PublicKey, request: JoinRequest): Entry {
    const { roster } = this
    const { network } = roster
    const id = hashOf(request.secret)
    const issued = this.requireOpen(id, peer)
    const owner = openClaim(request.claim, network, peer)
    const { name, card } = request
    const known = roster.entry(peer)
    if (known && (known.certificate.name !== name || known.certificate.owner !== owner)) {
      throw new Rejection(
        `This peer has joined before, as ${known.certificate.name}. Join with --name ${known.certificate.name} and the same owner key.`,
      )
    }
    const holder = roster.named(name)
    if (holder && holder.key !== peer) {
      throw new Rejection(
        `The name ${holder.name} is taken in this network. Join with another --name; the token is still good.`,
      )
    }
    const { level } = issued
    const terms = { network, peer, name, owner, level, admin: false }
    const certificate =
      known?.credentials.certificate ??
      issueCertificate(this.signer, { ...terms, issuedAt: Math.floor(this.clock.now()) })
    const entry = roster.open({ certificate, card })
    roster.add(entry)
    this.issued.put(network, id, { ...issued, usedBy: peer })
    return entry
  }

  private requireOpen(id: string, peer: PublicKey): Issued {
    const issued = this.issued.get(this.roster.network, id)
    const inviter = this.roster.self.name
    const next = `Get a new one with \`are invite\` on ${inviter}.`
    if (!issued) throw new Rejection(`The token has expired, or ${inviter} never made it. ${next}`)
    if (issued.usedBy === peer) return issued
    if (issued.usedBy) {
      throw new Rejection(`The token has already been used, and each admits one peer. ${next}`)
    }
    if (issued.expiresAt <= this.clock.now()) {
      const hours = networkLimits.invitationMs / hour
      throw new Rejection(`The token has expired: each lasts ${hours} hours. ${next}`)
    }
    return issued
  }
}
