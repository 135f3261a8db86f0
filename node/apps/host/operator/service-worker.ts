// The thread of one operator's service.

import { parentPort, workerData } from 'node:worker_threads'
import type { z } from 'zod'
import { encode, UnencodableError } from '../../../../agents/formats/state-codec.ts'
import { messageOf } from '../../../errors.ts'
import { MiB, turnLimits } from '../../../limits.ts'
import { operatorLimits } from '../limits.ts'
import type { Description, FromService, ToService } from './messages.ts'
import { serviceSchema } from './schema.ts'

type Service = z.infer<typeof serviceSchema>

const running = new Map<number, AbortController>()
const post = (message: FromService): void => parentPort?.postMessage(message)

function describe({ name, methods, ...common }: Service): Description {
  const terms = Object.entries(methods).map(([name, { kind, level, price, timeoutMs }]) => [
    name,
    {
      kind,
      level: level ?? common.level,
      price: price ?? common.price,
      timeoutMs: timeoutMs ?? (kind === 'job' ? operatorLimits.jobMs : operatorLimits.readMs),
    },
  ])
  return { name, methods: Object.fromEntries(terms) }
}

async function answer(
  { methods }: Service,
  { id, method, args, agent, level }: ToService & { kind: 'call' },
): Promise<FromService> {
  const controller = new AbortController()
  running.set(id, controller)
  try {
    // The schema has copied the methods, and one may use `this` to reach another.
    const written = exported.methods[method]
    const self = typeof written === 'function' ? exported.methods : written
    const call = { agent, level, signal: controller.signal }
    const value = await methods[method]?.run.call(self, args, call)
    const result = encode(value, 'result')
    if (Buffer.byteLength(result) <= turnLimits.valueBytes) return { kind: 'result', id, result }
    return { kind: 'failure', id, reason: `its result is over ${turnLimits.valueBytes / MiB} MiB.` }
  } catch (error) {
    if (error instanceof UnencodableError) {
      return { kind: 'failure', id, reason: `its result cannot travel: ${error.message}.` }
    }
    const stack = error instanceof Error ? error.stack : undefined
    return { kind: 'failure', id, reason: reasonOf(error), stack }
  } finally {
    running.delete(id)
  }
}

/** Node's failure to connect to a host of several addresses, such as localhost, has no message. */
function reasonOf(error: unknown): string {
  const causes = error instanceof AggregateError ? error.errors : []
  return messageOf(error) || causes.map(messageOf).join('; ') || String(error)
}

function serve(service: Service): void {
  parentPort?.on('message', async (message: ToService) => {
    if (message.kind === 'call') return post(await answer(service, message))
    running.get(message.id)?.abort()
    running.delete(message.id)
    post({ kind: 'cancelled' })
  })
  post({ kind: 'loaded', description: describe(service) })
}

process.setSourceMapsEnabled(true)
const { default: exported } = await import(workerData)
const parsed = serviceSchema.safeParse(exported)
if (parsed.success) serve(parsed.data)
else if (exported === undefined) {
  post({ kind: 'unfit', reason: 'it has no `export default { name, methods }`' })
} else {
  const faults = parsed.error.issues.map(({ path, message }) =>
    [path.join('.'), message].filter(Boolean).join(': '),
  )
  post({
    kind: 'unfit',
    reason: `its default export is not {name, methods} (${faults.join('; ')})`,
  })
}
