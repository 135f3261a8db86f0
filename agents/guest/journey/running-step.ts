import { type StepInput, type StepOutcome, stepService } from '../../formats/journey.ts'
import { decodeInSandbox, encode, UnencodableError } from '../../formats/state-codec.ts'
import type { Encoded } from '../../formats/turn.ts'
import type { Host } from '../../sdk/journey.ts'
import { type HostCall, suppliedSteps } from '../../sdk/supplied-abilities.ts'
import type { BundleExports } from '../agent-class.ts'
import * as check from '../arguments.ts'
import { type GuestCall, ServiceCalls } from '../service-calls.ts'
import { type Context, stuckError } from './context.ts'
import { hostOf } from './host.ts'
import { explained, suppliedPrefix } from './misuse.ts'

export interface StepHost {
  callService: GuestCall
  log(line: string): void
}

/** One attempt at a step, on any engine. It is over as soon as its function has settled. */
export class RunningStep implements Context {
  readonly unsettled = new Set<Error>()
  outcome: StepOutcome | undefined
  private calls: ServiceCalls | undefined
  /** By their labels. */
  private readonly open: string[] = []

  constructor(
    private readonly input: StepInput,
    private readonly engine: StepHost,
  ) {}

  async run(bundleExports: BundleExports): Promise<void> {
    const { exportName, input } = this.input
    try {
      const step = exportName.startsWith(suppliedPrefix)
        ? suppliedSteps.get(exportName.slice(suppliedPrefix.length))
        : Object.hasOwn(bundleExports, exportName) && bundleExports[exportName]
      if (typeof step !== 'function')
        throw new TypeError(`The journey's file exports no function "${exportName}".`)
      const value = this.encoded(await step(this.host(), decodeInSandbox(input)))
      const ignored = this.calls?.ignoredError()
      if (ignored) throw ignored
      if (this.open.length > 0)
        this.log(`${exportName} returned before ${this.open[0]} had ended, which cancels that.`)
      this.outcome ??= { ok: true, value }
    } catch (error) {
      this.fail(error)
    }
  }

  /** The first reason stands, and counts for more than a value. */
  fail(reason: unknown): void {
    if (this.outcome?.ok !== false) this.outcome = { ok: false, error: explained(reason, 'trip') }
  }

  /** For when no call is open and nothing is left to run. */
  end(): StepOutcome {
    const remedy = 'A step can await only its host, and setTimeout.'
    if (!this.outcome) this.fail(stuckError(this, `The step ${this.input.exportName}`, remedy))
    return this.outcome as StepOutcome
  }

  log(line: string): void {
    this.engine.log(line)
  }

  sleep(ms: number): Promise<unknown> {
    return this.engine.callService(stepService, 'sleep', encode([Math.ceil(ms)]))
  }

  private host(): Host {
    const { here: name, stepId, attempt } = this.input
    const call: HostCall = (service, method, args) => {
      const label = `host.use('${service}').${method}`
      this.calls ??= new ServiceCalls(this.engine.callService)
      const answer = this.calls.call(service, method, check.encodedArgument(label, 'args', args))
      const close = (): unknown => this.open.splice(this.open.indexOf(label), 1)
      this.open.push(label)
      answer.watch(close, close)
      return answer
    }
    return hostOf({ name, stepId, attempt }, call)
  }

  private encoded(value: unknown): Encoded {
    try {
      return encode(value, 'value')
    } catch (error) {
      if (!(error instanceof UnencodableError)) throw error
      throw new TypeError(
        `What the step ${this.input.exportName} returned cannot travel: ${error.message}. Return only data.`,
      )
    }
  }
}
