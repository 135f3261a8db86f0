import type { PublicKey } from '../../../crypto/keys.ts'
import { nameIn, noticeOfExclusion, whyOut } from './exclusion.ts'
import type { Ledger } from './ledger.ts'
import type { MemberStatus } from './verdict.ts'

/** What the network reports for the audit record. */
export interface Incident {
  kind: 'tampering' | 'refusal' | 'membership'
  /** A name, or the id of a peer that has none. */
  peer: string
  reason: string
  /** The owner of a member that has just gone, and whose name is now free for anyone. */
  formerOwner?: PublicKey
}

/** How membership differs between two ledgers, for the audit record of the peer `self`. */
export function changesBetween(before: Ledger, after: Ledger, self: PublicKey): Incident[] {
  const describe = ({
    certificate,
    adminCertificate,
    exclusion,
  }: MemberStatus): string | undefined => {
    const { peer, name, level, signed } = certificate
    const old = before.statusOf(peer)
    if (exclusion) {
      if (old?.exclusion?.cause === exclusion.cause) return undefined
      return peer === self ? noticeOfExclusion(after, self) : whyOut(after, peer)
    }
    if (!old) {
      const role = adminCertificate ? 'an admin' : `a ${level}`
      return `${name} was admitted by ${nameIn(after, signed.signer)}, as ${role}.`
    }
    if (old.exclusion) return `${name} is a member again.`
    if (adminCertificate && !old.adminCertificate) {
      return `${name} was made an admin by ${nameIn(after, adminCertificate.signed.signer)}.`
    }
    return old.adminCertificate && !adminCertificate
      ? `${name} is no longer an admin: its promotion is void.`
      : undefined
  }
  return after.statuses().flatMap((status): Incident[] => {
    const reason = describe(status)
    if (!reason) return []
    const { name, peer, owner } = status.certificate
    // A replacement is meant to take its predecessor's place, level and all.
    const freesName =
      before.isPresent(peer) && status.exclusion && status.exclusion.cause !== 'replaced'
    return [{ kind: 'membership', peer: name, reason, ...(freesName && { formerOwner: owner }) }]
  })
}
