import { z } from 'zod'
import { recordOf } from '../../agents/formats/error-record.ts'
import { stepService } from '../../agents/formats/journey.ts'
import { decode, encode } from '../../agents/formats/state-codec.ts'
import type { StepEngine } from '../kernel/steps/execution.ts'
import type { Call, Slice } from '../platform/sandbox/sandbox.ts'
import { answerOf } from './stubs.ts'
import type { StepStub } from './types.ts'
import type { Machine } from './world/machine.ts'

export const stepStubOptions = z.strictObject({
  takesMs: z.number().nonnegative().default(0),
  changes: z.boolean().default(false),
})

/** It asks for consent and for time as a real step does, so crashes and timeouts treat it alike. */
export function stubbedStep(
  machine: Machine,
  stub: StepStub,
  { takesMs, changes }: z.infer<typeof stepStubOptions>,
): StepEngine {
  return ({ input: { exportName, input, here: name, stepId, attempt } }) => {
    const waitFor = (method: string, ...args: unknown[]): Slice => {
      const call: Call = { id: 0, service: stepService, method, args: encode(args) }
      return { ok: true, calls: [call], logs: [] }
    }
    const run = async (): Promise<Slice> => {
      try {
        const value = await answerOf(
          `The stub ${exportName}`,
          stub(decode(input), { name, stepId, attempt }),
        )
        return { ok: true, calls: [], value: encode(value, 'value'), logs: [] }
      } catch (error) {
        return { ok: false, error: { ...recordOf(error), stack: '' }, logs: [] }
      }
    }
    async function* slices(): AsyncGenerator<Slice, Slice> {
      if (changes) yield waitFor('consent')
      const last = await machine.world.hold(run())
      if (takesMs > 0) yield waitFor('sleep', takesMs)
      return last
    }
    const running = slices()
    return { advance: async () => (await running.next()).value, close: () => {} }
  }
}
