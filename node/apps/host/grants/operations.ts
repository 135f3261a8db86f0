import pLimit from 'p-limit'
import { z } from 'zod'
import { type PublicKey, publicKeySchema } from '../../../../crypto/keys.ts'
import { nothing } from '../../../doors/api/input.ts'
import { AreError } from '../../../errors.ts'
import { levelOf } from '../../../kernel/security/access.ts'
import { noSuchMember } from '../../../network/membership/members.ts'
import type { AppGrant } from '../../app.ts'
import { type HostParts, operation } from '../parts.ts'
import { type OwnerGrants, originSchema } from '../settings.ts'
import { grantsIn } from './listing.ts'
import { allowable } from './wording.ts'

type Host = HostParts['host']

/** For changes that read the settings first, so that one cannot bring back what another withdrew. */
export const oneAtATime = pLimit(1)

/** `to` is a member's name, or an owner's key. Without it, the owner is this peer's own. */
export function ownerNamed({ members }: Host, to: string | undefined): PublicKey {
  if (to === undefined) return members.self.owner
  const owner = members.named(to)?.owner ?? publicKeySchema.safeParse(to).data
  if (owner !== undefined) return owner
  throw noSuchMember(to)
}

export function granteeNamed(host: Host, to: string | undefined): PublicKey {
  const owner = ownerNamed(host, to)
  if (levelOf(host, owner) !== 'guest') return owner
  const message = `${to} is not a member here, and a guest can hold no grant. If you trust it, run \`are access PEER member\` first.`
  throw new AreError('invalid', message)
}

export function changeGrants(
  { settings, members }: Host,
  owner: PublicKey,
  change: (held: OwnerGrants) => OwnerGrants,
): Promise<AppGrant[]> {
  return oneAtATime(async () => {
    const entries = Object.entries(change(settings.current.grants[owner] ?? {}))
    const kept = entries.filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value))
    await settings.edit([['grants', owner], kept.length > 0 ? Object.fromEntries(kept) : undefined])
    return grantsIn(settings.current, members)
  })
}

const input = z
  .object({
    abilities: z.array(z.enum(allowable)).min(1),
    to: z.string().optional(),
    origins: z.array(originSchema).default([]),
  })
  .refine(({ abilities, origins }) => origins.length === 0 || abilities.includes('fetch'), {
    path: ['origins'],
    error: 'only fetch has origins',
  })

export const grants = operation({
  summary: 'List who may run commands and native steps, send requests and write in shares',
  input: nothing,
  run: (_, { host }) => grantsIn(host.settings.current, host.members),
})

export const allow = operation({
  summary: "Let an owner's agents run commands or native steps, or send requests to some origins",
  input,
  run({ abilities, to, origins }, { host }) {
    if (abilities.includes('fetch') && origins.length === 0) {
      const message =
        'fetch needs its origins, as in `are allow fetch --origin https://example.org`.'
      throw new AreError('invalid', message)
    }
    return changeGrants(host, granteeNamed(host, to), held => ({
      exec: held.exec || abilities.includes('exec'),
      native: held.native || abilities.includes('native'),
      fetch: [...new Set([...(held.fetch ?? []), ...origins])],
    }))
  },
})

export const disallow = operation({
  summary: 'Withdraw a grant, and stop what runs under it',
  input,
  run({ abilities, to, origins }, { host }) {
    const isWithdrawn = (origin: string): boolean =>
      abilities.includes('fetch') && (origins.length === 0 || origins.includes(origin))
    return changeGrants(host, ownerNamed(host, to), held => ({
      exec: held.exec && !abilities.includes('exec'),
      native: held.native && !abilities.includes('native'),
      fetch: held.fetch?.filter(origin => !isWithdrawn(origin)),
    }))
  },
})
