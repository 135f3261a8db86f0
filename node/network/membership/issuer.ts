import { type Certificate, certificates } from '../../../crypto/certificate.ts'
import type { PublicKey, Signer } from '../../../crypto/keys.ts'
import { joinHashes, type Removal, removals } from '../../../crypto/removal.ts'
import { AreError } from '../../errors.ts'
import { networkLimits } from '../../limits.ts'
import type { Clock } from '../../platform/clock.ts'
import { peerIdOf } from '../transport/peer-id.ts'
import { nameIn, noticeOfExclusion, whyOut } from './exclusion.ts'
import type { Roster } from './roster.ts'
import type { CertificateStatement, RawStatement } from './statement.ts'
import type { MemberStatus } from './verdict.ts'

type Terms = Pick<Certificate, 'peer' | 'name' | 'owner' | 'level' | 'admin'>

/** Signs the statements that this peer is entitled to, and says why when it is not. It stores nothing. */
export class Issuer {
  constructor(private readonly parts: { roster: Roster; signer: Signer; clock: Clock }) {}

  requireMember(): void {
    const { ledger, self } = this.parts.roster
    const notice = noticeOfExclusion(ledger, self.key)
    if (notice) throw new AreError('forbidden', notice)
  }

  /** Returns the certificate that makes this peer an admin. */
  requireAdmin(command: string): CertificateStatement {
    const { roster } = this.parts
    this.requireMember()
    if (roster.own.adminCertificate) return roster.own.adminCertificate
    const admins = roster.admins().map(({ name }) => name)
    const next =
      admins.length > 0
        ? `Run \`are ${command}\` on ${admins.slice(0, 5).join(' or ')}.`
        : 'This network has none left, so found a new one: `are up --home NEW-FOLDER`.'
    throw new AreError(
      'forbidden',
      `${roster.self.name} cannot ${command}: only an admin can. ${next}`,
    )
  }

  requireMayBeAdmin(level: Certificate['level']): void {
    if (level === 'guest') {
      throw new AreError('invalid', 'A guest cannot be an admin. Invite it with --level member.')
    }
    if (this.requireAdmin('invite').chain.length + 1 >= networkLimits.chainDepth) {
      throw new AreError(
        'conflict',
        `A new admin would be ${networkLimits.chainDepth} admins away from the founder, and could invite no one. Run this on an admin of longer standing.`,
      )
    }
  }

  /** Finds a present member by name, or else a former one. Either can be given by peer id. */
  find(given: string): MemberStatus {
    const { roster } = this.parts
    const { ledger } = roster
    const key =
      roster.named(given)?.key ??
      ledger.claimsTo(given).at(-1)?.peer ??
      ledger.statements.find(({ peer }) => peerIdOf(peer) === given)?.peer
    const status = key === undefined ? undefined : ledger.statusOf(key)
    if (status) return status
    throw new AreError(
      'not-found',
      `No peer is named ${JSON.stringify(given)}. \`are peers\` lists them.`,
    )
  }

  certify(terms: Terms): RawStatement {
    const { roster, signer, clock } = this.parts
    const { network, ledger } = roster
    const known = ledger.statusOf(terms.peer)
    const generations = ledger.claimsTo(terms.name).map(claim => claim.generation + 1)
    const signed = certificates.sign(signer, {
      ...terms,
      network,
      authority: this.requireAdmin('invite').id,
      generation:
        known && !known.exclusion ? known.certificate.generation : Math.max(0, ...generations),
      issuedAt: Math.max(Math.floor(clock.now()), (known?.certificate.issuedAt ?? -1) + 1),
    })
    return { kind: 'certificate', signed }
  }

  promotion(given: string): { peer: PublicKey; statements: RawStatement[] } {
    this.requireAdmin('promote')
    const { certificate, adminCertificate, exclusion } = this.find(given)
    const { peer, name, owner, level } = certificate
    if (exclusion) throw this.alreadyOut(peer)
    if (adminCertificate) return { peer, statements: [] }
    if (level === 'guest') {
      throw new AreError(
        'invalid',
        `A guest cannot be an admin. ${name} can join again, from a new --home, with a token from \`are invite --replace ${name} --level member --admin\`.`,
      )
    }
    this.requireMayBeAdmin(level)
    return { peer, statements: [this.certify({ peer, name, owner, level, admin: true })] }
  }

  revocation(given: string): { peer: PublicKey; statements: RawStatement[] } {
    this.requireAdmin('revoke')
    const { certificate, exclusion } = this.find(given)
    const { peer, name } = certificate
    if (peer === this.parts.signer.publicKey) {
      throw new AreError('invalid', `${name} is this peer. To take it out, run \`are leave\`.`)
    }
    // A key that is out in any other way can still be shut out for good.
    const isFinal = exclusion?.proof.kind === 'removal' && exclusion.proof.peer === peer
    if (isFinal && !exclusion.disputed) throw this.alreadyOut(peer)
    return { peer, statements: [this.removal(peer, 'revoked')] }
  }

  removal(peer: PublicKey, cause: Removal['cause']): RawStatement {
    const { roster, signer } = this.parts
    const { network, ledger } = roster
    const authority = cause === 'left' ? roster.own.certificate : this.requireAdmin('revoke')
    // If not all fit, it is safer to lose a certificate than a removal.
    const kept = ledger
      .firmStatementsBy(peer)
      .sort((a, b) => Number(b.kind === 'removal') - Number(a.kind === 'removal'))
      .slice(0, networkLimits.statements)
      .map(({ id }) => id)
    const terms = { network, authority: authority.id, peer, cause, kept: joinHashes(kept) }
    return { kind: 'removal', signed: removals.sign(signer, terms) }
  }

  private alreadyOut(peer: PublicKey): AreError {
    const { ledger } = this.parts.roster
    return new AreError(
      'conflict',
      `${nameIn(ledger, peer)} is not a member any more. ${whyOut(ledger, peer)}`,
    )
  }
}
