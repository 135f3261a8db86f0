import { z } from 'zod'
import { within } from '../doors/api/waiting.ts'
import { AreError } from '../errors.ts'
import type { HostService, ServiceMethod } from '../kernel/turns/services.ts'
import { testingLimits } from '../limits.ts'
import type { Machine } from './world/machine.ts'

type Answer = (...args: unknown[]) => unknown

const answerSchema = z.custom<Answer>(answer => typeof answer === 'function')
const stubSchema = z.union([
  answerSchema,
  z.strictObject({ job: answerSchema, takesMs: z.number().nonnegative().default(0) }),
])

/** A host service of a test's functions, which any agent may call. */
export function stubbed(machine: Machine, service: string, methods: object): HostService {
  const entries = Object.entries(methods).map(([name, given]) => {
    const label = `The stub ${service}.${name}`
    const { data: stub } = stubSchema.safeParse(given)
    if (!stub) throw new AreError('invalid', `${label} must be a function, or {job, takesMs}.`)
    return [name, methodOf(machine, label, stub)]
  })
  return Object.fromEntries(entries)
}

function methodOf(
  machine: Machine,
  label: string,
  stub: z.infer<typeof stubSchema>,
): ServiceMethod {
  const terms = { level: 'guest', args: z.array(z.unknown()) } as const
  if (typeof stub === 'function')
    return { ...terms, kind: 'read', run: args => answerOf(label, stub(...args)) }
  return {
    ...terms,
    kind: 'job',
    async run(args, _, signal) {
      await new Promise<void>(resolve => machine.after(stub.takesMs, resolve))
      signal.throwIfAborted()
      return machine.world.hold(answerOf(label, stub.job(...args)))
    },
  }
}

/** The world stands still for a stub, so one that never answers must not hang the test. */
export async function answerOf(label: string, answer: unknown): Promise<unknown> {
  if (!(answer instanceof Promise)) return answer
  const boxed = answer.then(value => ({ value }))
  const inTime = await within(boxed, testingLimits.stubMs, new AbortController().signal)
  if (inTime) return inTime.value
  const message = `${label} did not answer within ${testingLimits.stubMs} ms of real time. For slow work use {job, takesMs}.`
  throw new AreError('timeout', message)
}
