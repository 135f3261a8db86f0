import type { Members } from '../../network/membership/members.ts'
import type { Incident } from '../base/audit.ts'
import { levelOf } from './access.ts'
import type { Policy } from './policy.ts'

/** The members to whom new settings give another level, however the settings were changed. */
export function levelChangesBetween(before: Policy, after: Policy, members: Members): Incident[] {
  if (JSON.stringify(before.access.levels) === JSON.stringify(after.access.levels)) return []
  return members.all().flatMap(({ name, owner }): Incident[] => {
    const [old, level] = [before, after].map(policy => levelOf({ members, policy }, owner))
    const reason = `The level of ${name} here was changed from ${old} to ${level}.`
    return old === level ? [] : [{ kind: 'membership', peer: name, reason }]
  })
}
