import type { PublicKey } from '../../../crypto/keys.ts'
import { nameIn, noticeOfExclusion, whyOut } from '../../network/membership/exclusion.ts'
import type { Ledger } from '../../network/membership/ledger.ts'
import type { Members } from '../../network/membership/members.ts'
import type { Standing } from '../../network/membership/verdict.ts'
import type { Incident } from '../base/audit.ts'
import { levelOf } from './access.ts'
import type { Policy } from './policy.ts'

/** How membership differs between two ledgers, for the audit record of the peer `self`. */
export function changesBetween(before: Ledger, after: Ledger, self: PublicKey): Incident[] {
  const describe = ({ certificate, office, exclusion }: Standing): string | undefined => {
    const { peer, name, level, signed } = certificate
    const old = before.standing(peer)
    if (exclusion) {
      if (old?.exclusion?.cause === exclusion.cause) return undefined
      return peer === self ? noticeOfExclusion(after, self) : whyOut(after, peer)
    }
    if (!old) {
      const role = office ? 'an admin' : `a ${level}`
      return `${name} was admitted by ${nameIn(after, signed.signer)}, as ${role}.`
    }
    if (old.exclusion) return `${name} is a member again.`
    if (office && !old.office) {
      return `${name} was made an admin by ${nameIn(after, office.signed.signer)}.`
    }
    return old.office && !office
      ? `${name} is no longer an admin: its promotion is void.`
      : undefined
  }
  return after.standings().flatMap((standing): Incident[] => {
    const reason = describe(standing)
    return reason ? [{ kind: 'membership', peer: standing.certificate.name, reason }] : []
  })
}

/** The members to whom new settings give another level, however the settings were changed. */
export function levelChangesBetween(before: Policy, after: Policy, members: Members): Incident[] {
  if (JSON.stringify(before.access.levels) === JSON.stringify(after.access.levels)) return []
  return members.all().flatMap(({ name, owner }): Incident[] => {
    const [old, level] = [before, after].map(policy => levelOf({ members, policy }, owner))
    const reason = `The level of ${name} here was changed from ${old} to ${level}.`
    return old === level ? [] : [{ kind: 'membership', peer: name, reason }]
  })
}
