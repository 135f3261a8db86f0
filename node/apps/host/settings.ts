import { homedir } from 'node:os'
import { isAbsolute, join } from 'node:path'
import { z } from 'zod'
import { levelSchema } from '../../kernel/security/policy.ts'

const shareNameSchema = z.string().regex(/^[\p{L}\p{N}][\p{L}\p{N}_-]{0,62}$/u, {
  error: "a share's name has only letters, digits, - and _",
})

const pathSchema = z
  .string()
  .transform(path => (/^~($|[/\\])/.test(path) ? join(homedir(), path.slice(1)) : path))
  .refine(isAbsolute, 'give the whole path, such as "/var/log" or "~/logs"')

const shareSchema = z.strictObject({ folder: pathSchema, level: levelSchema.default('member') })

export const settings = {
  shape: {
    shares: z.record(shareNameSchema, shareSchema).default({}),
    services: z.array(pathSchema).default([]),
  },
  explanations: {
    shares:
      'Folders that agents may read, such as "logs": { "folder": "/var/log", "level": "member" }.',
    services:
      'The files of your own services, as `are up --service` adds them. Read at each start.',
  },
}

export type HostSettings = z.output<z.ZodObject<typeof settings.shape>>
