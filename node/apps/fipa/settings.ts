import { z } from 'zod'
import { levelSchema } from '../../kernel/security/policy.ts'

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

export const settings = {
  shape: { fipa: fipaSchema.prefault({}) },
  explanations: {
    'fipa.platforms':
      'The FIPA platforms that agents may write to first, when the peer runs with --fipa-http, such as\n' +
      '"shop": { "url": "http://10.0.0.5:7778/acc", "name": "10.0.0.5:1099/JADE", "level": "member" }.',
  },
}

export type FipaSettings = z.output<z.ZodObject<typeof settings.shape>>
