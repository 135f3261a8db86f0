import { homedir } from 'node:os'
import { isAbsolute, join } from 'node:path'
import { z } from 'zod'
import { levelSchema } from '../../kernel/security/policy.ts'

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

export const settings = {
  shape: { shares: z.record(shareNameSchema, shareSchema).default({}) },
  explanations: {
    shares:
      'Folders that agents may read, such as "logs": { "folder": "/var/log", "level": "member" }.',
  },
}

export type HostSettings = z.output<z.ZodObject<typeof settings.shape>>
