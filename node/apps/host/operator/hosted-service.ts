import { z } from 'zod'
import { errorOf, recordOf } from '../../../../agents/formats/error-record.ts'
import { decode } from '../../../../agents/formats/state-codec.ts'
import { AreError, messageOf } from '../../../errors.ts'
import type {
  Caller,
  HostService,
  JobAttempt,
  ServiceMethod,
} from '../../../kernel/turns/services.ts'
import type { Cancel } from '../../../platform/clock.ts'
import type { Log } from '../../../platform/log.ts'
import { setRunningTimeout } from '../../../platform/threads/running-timeout.ts'
import { endProgramsOf } from '../job-programs.ts'
import { operatorLimits } from '../limits.ts'
import { compileService } from './compile.ts'
import type { Description, MethodTerms } from './messages.ts'
import { ServiceThread } from './service-thread.ts'

/** An operator's own service, which outlives the threads that it runs on. */
export class HostedService {
  private calls = 0
  private isStopped = false

  private constructor(
    readonly file: string,
    private readonly description: Description,
    private thread: ServiceThread,
    private readonly restart: () => ServiceThread,
  ) {}

  /** `scratch` is a folder for the compiled module. */
  static async load(file: string, scratch: string, log: Log): Promise<HostedService> {
    const moduleUrl = await compileService(file, scratch)
    const thread = new ServiceThread(moduleUrl, file, log)
    const description = await thread.loaded.catch(error => {
      const message = `The service ${file} cannot be loaded: ${messageOf(error)}.`
      throw new AreError('invalid', message)
    })
    return new HostedService(file, description, thread, () => {
      const again = new ServiceThread(moduleUrl, file, log)
      again.loaded.catch(error =>
        log.warn({ service: file }, `A service did not start again: ${messageOf(error)}.`),
      )
      return again
    })
  }

  get name(): string {
    return this.description.name
  }

  addTo(services: Map<string, HostService>): void {
    const { name, methods } = this.description
    const hosted = Object.entries(methods).map(([method, terms]): [string, ServiceMethod] => [
      method,
      {
        kind: terms.kind,
        level: terms.level,
        changes: () => true,
        price: terms.price,
        args: z.array(z.unknown()),
        run: (args: unknown[], caller: Caller, signal?: AbortSignal, job?: JobAttempt) =>
          this.call(method, terms, args, caller, signal, job),
      },
    ])
    services.set(name, Object.fromEntries(hosted))
  }

  stop(): void {
    this.isStopped = true
    this.thread.stop()
  }

  private async call(
    method: string,
    { kind, timeoutMs }: MethodTerms,
    args: unknown[],
    caller: Caller,
    cancelled: AbortSignal | undefined,
    job: JobAttempt | undefined,
  ): Promise<unknown> {
    const label = `${this.description.name}.${method}`
    if (this.calls >= operatorLimits.callsAtOnce) {
      throw new AreError('conflict', `${label} is busy with ${this.calls} calls. Try again later.`)
    }
    this.calls++
    const late = new AbortController()
    let cancelTimeout: Cancel | undefined
    try {
      if (!this.thread.isAlive && !this.isStopped) this.thread = this.restart()
      const { thread } = this
      // The time to start again is not the method's.
      await thread.loaded.catch(() => {})
      cancelTimeout = setRunningTimeout(() => late.abort(), timeoutMs)
      const signal = AbortSignal.any(cancelled ? [late.signal, cancelled] : [late.signal])
      if (job && job.attempt > 1) await endProgramsOf(job.id, signal)
      const { agent, level } = caller
      return decode(await thread.call({ method, args, agent, level, job }, kind, signal))
    } catch (error) {
      if (late.signal.aborted)
        throw new AreError('timeout', `${label} did not answer within ${timeoutMs} ms.`)
      throw errorOf({ ...recordOf(error), message: `${label} failed: ${reasonOf(error)}` })
    } finally {
      cancelTimeout?.()
      this.calls--
    }
  }
}

/** Node's failure to connect to a host of several addresses, such as localhost, has no message. */
function reasonOf(error: unknown): string {
  const causes = error instanceof AggregateError ? error.errors : []
  return messageOf(error) || causes.map(messageOf).join('; ') || String(error)
}
