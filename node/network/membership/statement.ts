import { peerNamePattern } from '../../../agents/formats/names.ts'
import { type Certificate, certificates } from '../../../crypto/certificate.ts'
import { type Hash, hashOf } from '../../../crypto/hash.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import { type Removal, removals, splitHashes } from '../../../crypto/removal.ts'
import type { Signed } from '../../../crypto/signed.ts'
import { networkLimits } from '../../limits.ts'

interface Common {
  id: Hash
  signed: Signed
  /** The certificates from the founding one to that of the signer. Empty for the founding one. */
  chain: CertificateStatement[]
}

export interface CertificateStatement extends Common, Certificate {
  kind: 'certificate'
}

export interface RemovalStatement extends Common, Omit<Removal, 'kept'> {
  kind: 'removal'
  kept: ReadonlySet<Hash>
}

/** A signed change of who belongs, by a key that was once entitled to make it. */
export type Statement = CertificateStatement | RemovalStatement

export interface RawStatement {
  kind: Statement['kind']
  signed: Signed
}

/** It leaves out the signature, of which one text can have several. */
export function idOfStatement({ kind, signed }: RawStatement): Hash {
  return hashOf(Buffer.concat([Buffer.from(`${kind} ${signed.signer} `), signed.bytes]))
}

/** Checks a statement's signature and its chain. Whether it still holds is for `judge` to say. */
export function openStatement(
  raw: RawStatement,
  network: PublicKey,
  known: ReadonlyMap<Hash, Statement>,
): Statement {
  const { kind, signed } = raw
  const common = { id: idOfStatement(raw), signed }
  const chainOf = (terms: Certificate | Removal, needsAdmin: boolean): CertificateStatement[] => {
    if (terms.network !== network) throw new Rejection(`The ${kind} is for another network.`)
    const isFounding = signed.signer === network && terms.peer === network
    if (terms.authority === undefined && isFounding) return []
    const authority = known.get(terms.authority ?? '')
    const isSigners = authority?.kind === 'certificate' && authority.peer === signed.signer
    if (!isSigners || (needsAdmin && !authority.admin)) {
      throw new Rejection(`The ${kind} was signed by a peer that may not invite or revoke.`)
    }
    return [...authority.chain, authority]
  }

  if (kind === 'removal') {
    const terms = removals.open(signed)
    const isOwn = terms.peer === signed.signer
    if (isOwn !== (terms.cause === 'left')) {
      throw new Rejection('The removal gives a cause that does not fit its signer.')
    }
    const chain = chainOf(terms, !isOwn)
    // No removal undoes itself, or the authority on which it rests.
    const kept = new Set([...splitHashes(terms.kept), ...chain.map(({ id }) => id), common.id])
    return { ...terms, ...common, kind, chain, kept }
  }
  const terms = certificates.open(signed)
  const chain = chainOf(terms, true)
  if (!peerNamePattern.test(terms.name)) {
    throw new Rejection('The certificate holds a name that no peer may have.')
  }
  if (chain.length > networkLimits.chainDepth) {
    throw new Rejection(
      `The certificate is more than ${networkLimits.chainDepth} admins away from the founder.`,
    )
  }
  return { ...terms, ...common, kind, chain }
}
