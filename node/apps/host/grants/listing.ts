import type { PublicKey } from '../../../../crypto/keys.ts'
import type { Members } from '../../../network/membership/members.ts'
import { peerNamesOf } from '../../../network/membership/members.ts'
import type { AppGrant } from '../../app.ts'
import type { GrantSettings, GrantsParts } from './grants.ts'
import { holderOf } from './wording.ts'

/** One for each origin and share. */
export function grantsIn({ grants, shares }: GrantSettings, members: Members): AppGrant[] {
  const row = (ability: string, owner: PublicKey, scope?: string): AppGrant => ({
    ...{ ability, owner, peers: peerNamesOf(members, owner) },
    ...(scope !== undefined && { scope }),
  })
  return [
    ...Object.entries(grants).flatMap(([owner, { exec, native, fetch = [] }]) => [
      ...(exec ? [row('exec', owner)] : []),
      ...(native ? [row('native', owner)] : []),
      ...fetch.map(origin => row('fetch', owner, origin)),
    ]),
    ...Object.entries(shares).flatMap(([name, { writers = [] }]) =>
      writers.map(owner => row('write', owner, name)),
    ),
  ]
}

/** Returns a function that audits what has changed since its last call, by command or by hand. */
export function grantAuditor({ settings, members, audit }: GrantsParts): () => void {
  const read = (): Map<string, AppGrant> =>
    new Map(
      grantsIn(settings.current, members).map(grant => [
        [grant.ability, grant.owner, grant.scope].join(' '),
        grant,
      ]),
    )
  let before = read()
  return () => {
    const now = read()
    const changes = [
      [now, before, 'granted to'],
      [before, now, 'withdrawn from'],
    ] as const
    for (const [some, others, verb] of changes) {
      for (const [key, grant] of some) {
        if (others.has(key)) continue
        const what = grant.scope ? `${grant.ability} (${grant.scope})` : grant.ability
        audit.record({ kind: 'grant', reason: `${what} is ${verb} ${holderOf(grant)}.` })
      }
    }
    before = now
  }
}
