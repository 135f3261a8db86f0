import { z } from 'zod'
import { defineMethod, type HostService, type JobAttempt } from '../../../kernel/turns/services.ts'
import type { Grants } from '../grants/grants.ts'
import { abilityLimits } from '../limits.ts'
import { ServiceError } from '../service-error.ts'
import { dataSchema } from '../text-schema.ts'
import { runCommand } from './command.ts'
import { request } from './request.ts'
import { systemFacts } from './system.ts'
import type { Watchdog } from './watchdog.ts'

const word = z.string().regex(/^[^\0]*$/, 'it may hold no NUL')
const timeoutMs = z.number().positive().max(abilityLimits.longestMs).optional()
const execSchema = z.strictObject({
  cwd: word.optional(),
  env: z.record(z.string().regex(/^[^\0=]+$/), word).optional(),
  input: dataSchema.optional(),
  timeoutMs,
})
const fetchSchema = z.strictObject({
  method: z.string().max(32).toUpperCase().optional(),
  headers: z
    .union([z.record(z.string(), z.string()), z.array(z.tuple([z.string(), z.string()]))])
    .optional(),
  body: dataSchema.optional(),
  redirect: z.enum(['follow', 'manual', 'error']).optional(),
  timeoutMs,
})

const isGet = (method = 'GET'): boolean => method === 'GET'

/** The machine's facts for members, and its commands and network for those with a grant. */
export function hostService(grants: Grants, watchdog: Watchdog): HostService {
  return {
    system: defineMethod({ kind: 'read', level: 'member', args: z.tuple([]), run: systemFacts }),
    exec: defineMethod({
      kind: 'job',
      level: 'member',
      args: z.tuple([word.min(1), z.array(word).optional(), execSchema.optional()]),
      changes: () => true,
      async run([command, args = [], options = {}], caller, cancelled, job) {
        refuseRepeat(job, `The command ${command}`)
        const action = `runs ${JSON.stringify([command, ...args])}`
        return grants.use({ caller, need: { ability: 'exec' }, action }, cancelled, signal =>
          runCommand([command, args, options], signal, watchdog),
        )
      },
    }),
    fetch: defineMethod({
      kind: 'job',
      level: 'member',
      args: z.tuple([z.string().max(abilityLimits.urlChars), fetchSchema.optional()]),
      changes: ([, init]) => !isGet(init?.method),
      async run([url, init = {}], caller, cancelled, job) {
        if (!isGet(init.method)) refuseRepeat(job, `The ${init.method} request`)
        return request(url, init, ({ method, origin }, send) => {
          // Not the path: a webhook's is its secret.
          const action = `sends ${method} to ${origin}`
          return grants.use({ caller, need: { ability: 'fetch', origin }, action }, cancelled, send)
        })
      },
    }),
  }
}

/** A job starts again after a crash, and only its agent can know whether a repeat is harmless. */
function refuseRepeat({ attempt }: JobAttempt, what: string): void {
  if (attempt === 1) return
  const message = `${what} was interrupted when the peer stopped, and may have had its effect. It is not repeated unless you ask again.`
  throw new ServiceError('interrupted', message)
}
