import { z } from 'zod'
import { levelSchema } from '../../kernel/security/policy.ts'

const miningSchema = z.strictObject({
  tasks: z.int().min(1).max(12).default(8),
  level: levelSchema.default('member'),
})

export const settings = {
  shape: { mining: miningSchema.prefault({}) },
  explanations: {
    'mining.tasks':
      'How many mining tasks run here at once, up to 12. Another owner may have half of them.',
    'mining.level': 'The lowest level that may name this peer in `are mine --server`.',
  },
}

export type MiningSettings = z.output<z.ZodObject<typeof settings.shape>>
