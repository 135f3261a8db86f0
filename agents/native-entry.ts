// What a native step's process loads: the guest runtime of a step, on the engine's own globals.
import type { StepInput } from './formats/journey.ts'
import { consoleFor } from './guest/console.ts'
import { RunningStep, type StepHost } from './guest/journey/running-step.ts'
import { instantiate, type ModuleFactory } from './guest/module.ts'
import * as api from './index.ts'

export type { ModuleFactory }

/** `run` resolves once the step's function has settled. */
export function nativeStep(
  input: StepInput,
  host: StepHost,
): Pick<RunningStep, 'fail' | 'end'> & { run(load: () => ModuleFactory): Promise<void> } {
  const step = new RunningStep(input, host)
  Object.assign(globalThis, { self: globalThis, console: consoleFor(host.log) })
  Object.assign(Error, { stackTraceLimit: 24 })
  return {
    fail: reason => step.fail(reason),
    end: () => step.end(),
    run: async load => step.run(instantiate(load(), api)),
  }
}
