import { homedir } from 'node:os'
import { isAbsolute, join } from 'node:path'
import { z } from 'zod'
import { peerNamePattern } from '../../agents/formats/names.ts'
import { publicKeySchema } from '../../crypto/keys.ts'
import { levelSchema, policySchema } from '../kernel/security/policy.ts'

const shareNameSchema = z.string().regex(/^[\p{L}\p{N}][\p{L}\p{N}_-]{0,62}$/u, {
  error: "a share's name has only letters, digits, - and _",
})

const shareSchema = z.strictObject({
  folder: z
    .string()
    .transform(folder => (/^~($|[/\\])/.test(folder) ? join(homedir(), folder.slice(1)) : folder))
    .refine(isAbsolute, 'give the whole path, such as "/var/log" or "~/logs"'),
  level: levelSchema.default('member'),
})

const upstreamSchema = z
  .string()
  .trim()
  .refine(
    address => address === '' || (/^https?:\/\//i.test(address) && URL.canParse(address)),
    "give a registry's whole address, which starts with https:// or http://",
  )

const reservedNameSchema = z.string().regex(/^(?=.{1,214}$)(@[\w.~-]+\/|@)?[\w~-][\w.~-]*$/, {
  error: 'give a package, such as lodash or @acme/ui, or a whole scope, such as @acme',
})

const peerNameSchema = z
  .string()
  .trim()
  .refine(name => peerNamePattern.test(name), "that is not a peer's name")

const warehouseSchema = z.strictObject({
  cacheMiB: z.number().nonnegative().default(2048),
  pinnedForOthersMiB: z.number().nonnegative().default(2048),
  reserved: z.record(reservedNameSchema, z.array(peerNameSchema)).default({}),
})

const platformLabelSchema = z.string().regex(/^[A-Za-z0-9][\w-]{0,62}$/, {
  error: "a platform's label has only letters, digits, - and _. Its own name goes into name",
})

const platformSchema = z.strictObject({
  url: z
    .string()
    .trim()
    .refine(
      url => /^https?:\/\/[^@\s]+$/i.test(url) && URL.canParse(url),
      'give the address that the platform prints, such as "http://10.0.0.5:7778/acc"',
    ),
  name: z.string().trim().optional(),
  level: levelSchema.default('member'),
})

const fipaSchema = z.strictObject({
  platforms: z.record(platformLabelSchema, platformSchema).default({}),
})

const miningSchema = z.strictObject({
  tasks: z.int().min(1).max(12).default(8),
  level: levelSchema.default('member'),
})

export const configSchema = policySchema
  .extend({
    shares: z.record(shareNameSchema, shareSchema).default({}),
    warehouse: warehouseSchema.prefault({}),
    upstream: upstreamSchema.default(''),
    fipa: fipaSchema.prefault({}),
    mining: miningSchema.prefault({}),
  })
  .superRefine(({ access }, context) => {
    const names = new Set<string>()
    for (const [who, level] of Object.entries(access.levels)) {
      if (publicKeySchema.safeParse(who).success) continue
      const refuse = (message: string): void =>
        context.addIssue({ code: 'custom', path: ['access', 'levels', who], message })
      if (!peerNamePattern.test(who)) refuse("that is neither a peer's name nor an owner's key")
      else if (names.has(who.toLowerCase())) refuse('that peer is named twice. Keep one')
      else if (level === 'owner') {
        refuse(
          `a name can pass to another machine, so the level owner goes by an owner's key. \`are access ${who} owner\` writes that key`,
        )
      }
      names.add(who.toLowerCase())
    }
  })

export type Config = z.infer<typeof configSchema>

export const defaultConfig: Config = configSchema.parse({})

/** The way to one setting. */
export type KeyPath = string[]

/** Splits `credits.guest.capacity`. The names in three of the tables may hold dots. */
export function keyPathOf(key: string): KeyPath {
  const entry = /^(access|warehouse)\.(levels|services|reserved)\.(.+)$/.exec(key)
  return entry?.slice(1) ?? key.split('.')
}

export function valueAt(root: unknown, path: readonly PropertyKey[]): unknown {
  return path.reduce(
    (value, key) =>
      isSection(value) && Object.hasOwn(value, key) ? value[String(key)] : undefined,
    root,
  )
}

export function isSection(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}
