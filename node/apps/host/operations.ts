import { opendir, realpath } from 'node:fs/promises'
import { z } from 'zod'
import type { PublicKey } from '../../../crypto/keys.ts'
import { absolutePath, nothing } from '../../doors/api/input.ts'
import { AreError, hasCode, messageOf } from '../../errors.ts'
import { levelSchema } from '../../kernel/security/policy.ts'
import { peerNamesOf } from '../../network/membership/members.ts'
import { isWithin } from './files/confinement.ts'
import {
  allow,
  disallow,
  granteeNamed,
  grants,
  oneAtATime,
  ownerNamed,
} from './grants/operations.ts'
import { type HostParts, operation } from './parts.ts'

const shares = operation({
  summary: 'List the shared folders',
  input: nothing,
  async run(_, parts) {
    const list = Object.entries(parts.host.settings.current.shares).map(async ([name, share]) => ({
      name,
      folder: share.folder,
      level: share.level,
      ...writtenBy(parts, share.writers),
      problem: await faultOfFolder(parts, share.folder),
    }))
    return Promise.all(list)
  },
})

const share = operation({
  summary: 'Share a folder with agents',
  input: z
    .object({
      name: z.string(),
      folder: absolutePath,
      level: levelSchema.optional(),
      write: z.boolean().optional(),
      to: z.string().optional(),
    })
    .refine(({ write, to }) => to === undefined || write !== undefined, {
      path: ['to'],
      error: 'it says who may write, so give write too. Who may read goes by the level',
    }),
  run: ({ name, folder, level: given, write, to }, parts) =>
    oneAtATime(async () => {
      const { host } = parts
      const before = host.settings.current.shares[name]
      // A grant can be withdrawn while its folder is away.
      const isWithdrawal = write === false && before?.folder === folder
      const fault = isWithdrawal ? undefined : await faultOfFolder(parts, folder)
      if (fault) throw new AreError('invalid', `${folder} ${fault}. Name another folder.`)
      // Pointing a share at another folder must not open it to more people, or to its writers.
      const level = given ?? before?.level ?? 'member'
      const owners = new Set(before?.folder === folder ? before.writers : [])
      if (write) owners.add(granteeNamed(host, to))
      if (write === false) owners.delete(ownerNamed(host, to))
      const writers = [...owners]
      const entry = { folder, level, ...(writers.length > 0 && { writers }) }
      await host.settings.edit([['shares', name], entry])
      return { name, folder, level, ...writtenBy(parts, writers) }
    }),
})

const unshare = operation({
  summary: 'Stop sharing a folder',
  input: z.object({ name: z.string() }),
  async run({ name }, { host }) {
    if (!Object.hasOwn(host.settings.current.shares, name)) {
      const message = `There is no share ${JSON.stringify(name)}. \`are share\` lists them.`
      throw new AreError('not-found', message)
    }
    await host.settings.edit([['shares', name], undefined])
    return { name }
  },
})

/** Nothing for a share that is read-only. */
function writtenBy(
  { host }: HostParts,
  writers: PublicKey[] = [],
): { writers?: { owner: PublicKey; peers: string[] }[] } {
  if (writers.length === 0) return {}
  return { writers: writers.map(owner => ({ owner, peers: peerNamesOf(host.members, owner) })) }
}

async function faultOfFolder({ host }: HostParts, folder: string): Promise<string | undefined> {
  try {
    await (await opendir(folder)).close()
    const isPrivate = isWithin(await realpath(host.folder), await realpath(folder))
    return isPrivate ? "is part of the peer's home, which is never shared" : undefined
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return 'does not exist'
    return hasCode(error, 'ENOTDIR') ? 'is not a folder' : `cannot be read (${messageOf(error)})`
  }
}

export const operations = { shares, share, unshare, grants, allow, disallow }

export async function shareWarnings(parts: HostParts): Promise<string[]> {
  const warnings = []
  for (const [name, { folder }] of Object.entries(parts.host.settings.current.shares)) {
    const fault = await faultOfFolder(parts, folder)
    if (fault) warnings.push(`The share ${name} gives nothing: ${folder} ${fault}.`)
  }
  return warnings
}
