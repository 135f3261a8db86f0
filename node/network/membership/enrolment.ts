import { peerNamePattern } from '../../../agents/formats/names.ts'
import { certificates, claimPeer } from '../../../crypto/certificate.ts'
import { type Invitation, readToken } from '../../../crypto/invitation.ts'
import type { PublicKey, Signer } from '../../../crypto/keys.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import type { Signed } from '../../../crypto/signed.ts'
import { AreError } from '../../errors.ts'
import type { Clock } from '../../platform/clock.ts'
import type { Store } from '../../platform/store/store.ts'
import { noticeOfExclusion } from './exclusion.ts'
import { join } from './joining.ts'
import { Roster } from './roster.ts'
import { type CertificateStatement, openStatement, type RawStatement } from './statement.ts'

export interface Applicant {
  store: Store
  clock: Clock
  signer: Signer
  owner: Signer
  name: string
}

export type Plan =
  { kind: 'resume'; roster: Roster } | { kind: 'found' } | { kind: 'join'; invitation: Invitation }

export function requirePeerName(name: string): void {
  if (peerNamePattern.test(name)) return
  throw new AreError(
    'invalid',
    `${JSON.stringify(name)} cannot be a peer's name. Give --name up to 63 letters, digits, dots, hyphens or underscores, the first a letter or digit.`,
  )
}

/** Decides which network this peer starts in, before any port is opened. */
export function planEnrolment(applicant: Applicant, token: string | undefined): Plan {
  requirePeerName(applicant.name)
  const invitation = token === undefined ? undefined : parse(token)
  const roster = Roster.load(applicant.store)
  const notice = roster && noticeOfExclusion(roster.ledger, roster.self.key)
  if (invitation && notice) {
    // Only a void certificate can be made good: in every other case the key or its name is spent.
    const mayReturn =
      roster.own.exclusion?.cause === 'void' && invitation.network === roster.network
    if (!mayReturn) throw new AreError('conflict', `This home cannot join again. ${notice}`)
    requireCertified(applicant, roster)
    return { kind: 'join', invitation }
  }
  if (invitation && invitation.network !== roster?.network) {
    if (roster && roster.others().length > 0) throw alreadyInNetwork(roster)
    return { kind: 'join', invitation }
  }
  if (!roster) return { kind: 'found' }
  requireCertified(applicant, roster)
  return { kind: 'resume', roster }
}

/** Carries out the plan. Nothing is written unless it succeeds. */
export async function enrol(
  applicant: Applicant,
  plan: Plan,
  peerRecord: Signed,
  reach: Parameters<typeof join>[0],
): Promise<Roster> {
  const { store, clock, signer, owner, name } = applicant
  const peer: PublicKey = signer.publicKey
  switch (plan.kind) {
    case 'resume':
      return plan.roster
    case 'found': {
      const signed = certificates.sign(signer, {
        network: peer,
        peer,
        name,
        generation: 0,
        owner: owner.publicKey,
        level: 'member',
        admin: true,
        issuedAt: Math.floor(clock.now()),
      })
      const statement: RawStatement = { kind: 'certificate', signed }
      const own = openStatement(statement, peer, new Map()) as CertificateStatement
      return Roster.begin(store, own, { statements: [statement], peerRecords: [peerRecord] })
    }
    case 'join': {
      const { network, secret } = plan.invitation
      const request = { secret, name, claim: claimPeer(owner, network, peer), peerRecord }
      const { own, news } = await join(reach, plan.invitation, request)
      return Roster.begin(store, own, news)
    }
  }
}

function parse(token: string): Invitation {
  try {
    return readToken(token)
  } catch (error) {
    throw error instanceof Rejection ? new AreError('invalid', error.message) : error
  }
}

function alreadyInNetwork(roster: Roster): AreError {
  const founder = roster.ever(roster.network)?.name ?? 'another peer'
  return new AreError(
    'conflict',
    `${roster.self.name} already belongs to the network that ${founder} founded, and the token is for another. Leave out --join to stay, or join as a new peer with another --home.`,
  )
}

function requireCertified({ signer, owner, name }: Applicant, { self }: Roster): void {
  if (self.key !== signer.publicKey || self.owner !== owner.publicKey) {
    throw new AreError(
      'conflict',
      `The keys in this home are not those that ${self.name} was certified with. Put its key files back, or start a new peer with another --home.`,
    )
  }
  if (self.name !== name) {
    throw new AreError(
      'conflict',
      `This peer is certified as ${self.name}, and cannot become ${name}. Leave out --name, or start a new peer with another --home.`,
    )
  }
}
