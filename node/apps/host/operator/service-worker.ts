// The thread of one operator's service.

import { workerData } from 'node:worker_threads'
import type { z } from 'zod'
import { encode, UnencodableError } from '../../../../agents/formats/state-codec.ts'
import type { Encoded } from '../../../../agents/formats/turn.ts'
import { MiB, turnLimits } from '../../../limits.ts'
import { serve } from '../../../platform/threads/serve.ts'
import { markPrograms } from '../job-programs.ts'
import { operatorLimits } from '../limits.ts'
import type { Description, Invocation, Serving } from './messages.ts'
import { serviceSchema } from './schema.ts'

type Service = z.infer<typeof serviceSchema>

const running = new Map<number, AbortController>()
const asJob = markPrograms()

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
  { id, method, args, agent, level, job }: Invocation,
): Promise<Encoded> {
  const controller = new AbortController()
  running.set(id, controller)
  try {
    // The schema has copied the methods, and one may use `this` to reach another.
    const written = exported.methods[method]
    const self = typeof written === 'function' ? exported.methods : written
    const call = { agent, level, job, signal: controller.signal }
    const value = await asJob(job?.id, () => methods[method]?.run.call(self, args, call))
    const result = encode(value, 'result')
    if (Buffer.byteLength(result) <= turnLimits.valueBytes) return result
    throw new RangeError(`its result is over ${turnLimits.valueBytes / MiB} MiB.`)
  } catch (error) {
    if (!(error instanceof UnencodableError)) throw error
    throw new TypeError(`its result cannot travel: ${error.message}.`)
  } finally {
    running.delete(id)
  }
}

function checked(): Service {
  const parsed = serviceSchema.safeParse(exported)
  if (parsed.success) return parsed.data
  if (exported === undefined) throw new Error('it has no `export default { name, methods }`')
  const faults = parsed.error.issues.map(({ path, message }) =>
    [path.join('.'), message].filter(Boolean).join(': '),
  )
  throw new Error(`its default export is not {name, methods} (${faults.join('; ')})`)
}

process.setSourceMapsEnabled(true)
const { default: exported } = await import(workerData)
let service: Service | undefined
serve<Serving>(request => {
  service ??= checked()
  if (request === 'describe') return describe(service)
  if ('method' in request) return answer(service, request)
  running.get(request.cancel)?.abort()
  running.delete(request.cancel)
  return undefined
})
