// Zod is bundled with each agent that imports this, so it must be installed beside it.
import * as z from 'zod/mini'

export const auction = {
  name: 'auction',
  content: {
    cfp: z.object({ lot: z.string(), reserve: z.number() }),
    propose: z.object({ price: z.number().check(z.positive()) }),
    inform: z.object({ paid: z.number(), collectedAt: z.string() }),
  },
}
