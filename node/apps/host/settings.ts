import { homedir } from 'node:os'
import { isAbsolute, join } from 'node:path'
import { z } from 'zod'
import { publicKeySchema } from '../../../crypto/keys.ts'
import { levelSchema } from '../../kernel/security/policy.ts'

const shareNameSchema = z.string().regex(/^[\p{L}\p{N}][\p{L}\p{N}_-]{0,62}$/u, {
  error: "a share's name has only letters, digits, - and _",
})

const pathSchema = z
  .string()
  .transform(path => (/^~($|[/\\])/.test(path) ? join(homedir(), path.slice(1)) : path))
  .refine(isAbsolute, 'give the whole path, such as "/var/log" or "~/logs"')

const shareSchema = z.strictObject({
  folder: pathSchema,
  level: levelSchema.default('member'),
  writers: z.array(publicKeySchema).optional(),
})

/** A path is refused and not dropped, since the grant would be wider than it looks. */
export const originSchema = z
  .string()
  .refine(text => {
    const url = URL.canParse(text) ? new URL(text) : undefined
    return url && /^https?:\/\/[^*]+$/.test(url.origin) && url.href === `${url.origin}/`
  }, 'an origin is a scheme, a host and perhaps a port, with no path or wildcard, such as https://example.org')
  .transform(text => new URL(text).origin)

const ownerGrantsSchema = z.strictObject({
  exec: z.boolean().optional(),
  native: z.boolean().optional(),
  fetch: z.array(originSchema).optional(),
})

export type OwnerGrants = z.output<typeof ownerGrantsSchema>

export const settings = {
  shape: {
    shares: z.record(shareNameSchema, shareSchema).default({}),
    grants: z.record(publicKeySchema, ownerGrantsSchema).default({}),
    services: z.array(pathSchema).default([]),
  },
  explanations: {
    shares:
      'Folders that agents may read, such as "logs": { "folder": "/var/log", "level": "member" }.\n' +
      '"writers" lists the keys of the owners who may change one, as `are share --write` adds them.',
    grants:
      "What `are allow` has granted, by an owner's key. exec and native give all that your user can do.",
    services:
      'The files of your own services, as `are up --service` adds them. Read at each start.',
  },
}

export type HostSettings = z.output<z.ZodObject<typeof settings.shape>>
