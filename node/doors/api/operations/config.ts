import { z } from 'zod'
import type { Level } from '../../../../agents/formats/message.ts'
import { AreError } from '../../../errors.ts'
import type { Change } from '../../../home/config-file.ts'
import { valueAt } from '../../../home/config-format.ts'
import { levelFor, levelOf } from '../../../kernel/security/access.ts'
import { levelSchema } from '../../../kernel/security/policy.ts'
import type { Member } from '../../../network/membership/members.ts'
import { noSuchMember } from '../../../network/membership/members.ts'
import { operation, type PeerParts } from '../peer-parts.ts'

export const config = operation({
  summary: 'Read or change the configuration',
  input: z.object({
    key: z.string().min(1).optional(),
    value: z.unknown().optional(),
    unset: z.boolean().default(false),
  }),
  async run({ key, value, unset }, parts) {
    const file = parts.config
    const path = key === undefined ? [] : file.format.pathOf(key)
    const isEdit = unset || value !== undefined
    if (isEdit && key === undefined) throw new AreError('invalid', 'Name the setting to change.')
    if ((unset || !isEdit) && valueAt(file.current, path) === undefined) {
      const isEntry = file.format.isMap(path.slice(0, -1))
      throw new AreError(
        'not-found',
        isEntry ? `${key} is not set.` : `${file.format.unknownKey(path)}.`,
      )
    }
    // A default is written out, so that the comment above it still has something to explain.
    if (isEdit) await file.edit([path, unset ? valueAt(file.format.defaults, path) : value])
    const now = valueAt(file.current, path) ?? null
    return { file: file.path, key, value: now, warnings: await configWarnings(parts) }
  },
})

export const access = operation({
  summary: "List the access levels, or set a member's",
  input: z.object({
    peer: z.string().optional(),
    level: levelSchema.optional(),
    unset: z.boolean().default(false),
  }),
  async run({ peer, level, unset }, parts) {
    const { core } = parts
    const member = peer === undefined ? undefined : core.members.named(peer)
    if (!member && (peer !== undefined || level || unset)) {
      throw noSuchMember(peer ?? '')
    }
    if (member && (level || unset)) await setLevel(parts, member, level)
    const { arrive, control } = core.policy.access
    return {
      members: (member ? [member] : core.members.all()).map(one => standingOf(parts, one)),
      arrive,
      control,
      grants: parts.apps.all
        .flatMap(app => app.grants?.() ?? [])
        .filter(({ owner }) => !member || owner === member.owner),
      services: [...core.services].flatMap(([service, methods]) =>
        Object.entries(methods).map(([method, { level, price = 0 }]) => ({
          service,
          method,
          level: levelFor(core.policy, service, method, level),
          price,
        })),
      ),
      warnings: await configWarnings(parts),
    }
  },
})

function setLevel({ core, config }: PeerParts, member: Member, level?: Level): Promise<void> {
  if (member.owner === core.members.self.owner) {
    const message = `${member.name} belongs to this peer's own owner, whose level is always owner.`
    throw new AreError('invalid', message)
  }
  const entry = (who: string, value?: Level): Change => [['access', 'levels', who], value]
  // A name can pass to another machine, and must not take the level owner with it.
  const target = level === 'owner' ? member.owner : member.name
  // A level is the owner's, and the lowest entry for any of its peers would win.
  const outdated = core.members
    .all()
    .filter(peer => peer.owner === member.owner)
    .flatMap(peer => entriesFor(config.current.access.levels, peer))
    .filter(who => who !== target)
  return config.edit(...outdated.map(who => entry(who)), entry(target, level))
}

function entriesFor(levels: Record<string, Level>, { name, owner }: Member): string[] {
  return Object.keys(levels).filter(
    who => who === owner || who.toLowerCase() === name.toLowerCase(),
  )
}

function standingOf(
  { core }: PeerParts,
  member: Member,
): { peer: string; owner: string; level: Level; why: string } {
  const { name: peer, owner } = member
  const level = levelOf(core, owner)
  const standing = { peer, owner, level }
  if (owner === core.members.self.owner) return { ...standing, why: "this peer's owner" }
  const { levels } = core.policy.access
  const ownPeers = [member, ...core.members.all().filter(other => other.owner === owner)]
  const entry = ownPeers.flatMap(one => entriesFor(levels, one)).find(who => levels[who] === level)
  if (entry) {
    return {
      ...standing,
      why: `access.levels, by ${entry === owner ? 'key' : `the name ${entry}`}`,
    }
  }
  const invited = ownPeers.find(one => one.level === level) ?? member
  const why = invited === member ? 'its invitation' : `the invitation of ${invited.name}`
  return { ...standing, why }
}

/** The settings that have no effect. They are no errors: the peer or the folder may come later. */
export async function configWarnings(parts: PeerParts): Promise<string[]> {
  const { core, config } = parts
  const { levels, services } = config.current.access
  const warnings = config.problem ? [config.problem] : []
  const used = new Set(core.members.all().flatMap(member => entriesFor(levels, member)))
  for (const who of Object.keys(levels)) {
    if (!used.has(who)) warnings.push(`access.levels names ${who}, which is not a member.`)
  }
  const offered = [...core.services].flatMap(([service, methods]) => [
    service,
    ...Object.keys(methods).map(method => `${service}.${method}`),
  ])
  for (const name of Object.keys(services)) {
    if (offered.includes(name)) continue
    warnings.push(`access.services names ${name}, which this peer lacks. \`are access\` lists all.`)
  }
  return [...warnings, ...(await parts.apps.warnings())]
}
