import { z } from 'zod'
import { LastingToken } from '../lasting-token.ts'
import { operation } from '../peer-parts.ts'

export const metricsToken = operation({
  summary: 'Get or renew the token for /metrics',
  input: z.object({ new: z.boolean().default(false) }),
  run(input, { core, apiUrl }) {
    const token = new LastingToken(core.store, 'metrics')
    const kept = input.new ? undefined : token.current
    return { token: kept ?? token.renew(), url: `${apiUrl()}/metrics` }
  },
})
