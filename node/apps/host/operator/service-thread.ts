import type { Encoded } from '../../../../agents/formats/turn.ts'
import { messageOf } from '../../../errors.ts'
import type { Log } from '../../../platform/log.ts'
import { setRunningTimeout } from '../../../platform/threads/running-timeout.ts'
import { Thread, ThreadEnded } from '../../../platform/threads/thread.ts'
import { operatorLimits } from '../limits.ts'
import type { Description, Invocation, MethodTerms, Serving } from './messages.ts'

/** Node's exit status for a module that waits for nothing that could still happen. */
const unsettledAwait = 13

const stopped =
  "the service has stopped, and starts again at the next call. The peer's log says why."

/** One life of a service's thread. Whatever the service does there ends at most that thread. */
export class ServiceThread {
  /** Rejects with a reason for the operator. */
  readonly loaded: Promise<Description>
  private readonly thread: Thread<Serving>
  private readonly jobs = new Set<Promise<unknown>>()
  private lastId = 0
  /** While it is true, an end of the thread is worth a warning. */
  private isServing = false

  constructor(
    moduleUrl: string,
    private readonly file: string,
    private readonly log: Log,
  ) {
    this.thread = new Thread({
      entry: 'service-worker',
      data: moduleUrl,
      resourceLimits: { maxOldGenerationSizeMb: operatorLimits.heapMiB },
      // The peer's standard output is for `--json` alone.
      onOutput: line => log.info({ service: file }, line),
      onEnd: end => {
        const message = `A service has stopped: ${explain(end)}. It starts again at the next call.`
        if (this.isServing) log.warn({ service: file }, message)
      },
    })
    this.loaded = this.load()
  }

  get isAlive(): boolean {
    return this.thread.isAlive
  }

  /** For a thread that has loaded or stopped. Rejects with an error for the agent. */
  async call(
    invocation: Omit<Invocation, 'id'>,
    kind: MethodTerms['kind'],
    signal: AbortSignal,
  ): Promise<Encoded> {
    signal.throwIfAborted()
    const id = ++this.lastId
    const call = Promise.withResolvers<unknown>()
    const cancel = (): void => {
      call.reject(signal.reason)
      void this.cancel(id, invocation.method)
    }
    signal.addEventListener('abort', cancel)
    if (kind === 'job') this.jobs.add(call.promise)
    this.thread.call({ ...invocation, id }).then(call.resolve, error => {
      if (error instanceof ThreadEnded) return call.reject(new Error(stopped))
      const { stack, message } = error
      this.log.warn({ service: this.file, stack }, `A call of a service failed: ${message}`)
      call.reject(error)
    })
    try {
      return (await call.promise) as Encoded
    } finally {
      this.jobs.delete(call.promise)
      signal.removeEventListener('abort', cancel)
    }
  }

  stop(): void {
    this.isServing = false
    void this.thread.stop('the peer has stopped')
  }

  private async load(): Promise<Description> {
    try {
      const description = await this.thread.call('describe', { timeoutMs: operatorLimits.loadMs })
      this.isServing = true
      return description as Description
    } catch (error) {
      this.stop()
      throw error instanceof ThreadEnded ? new Error(explain(error)) : error
    }
  }

  /**
   * Ends the thread if it does not answer. A job may block it, as `execSync` does, and has a
   * timeout of its own, so the jobs that were sent earlier are waited for first.
   */
  private async cancel(id: number, method: string): Promise<void> {
    const answered = this.thread.call({ cancel: id }).catch(() => {})
    await Promise.race([answered, Promise.allSettled(this.jobs)])
    const stop = (): unknown => this.thread.stop(`it is stuck, after a call of ${method}`)
    void answered.then(setRunningTimeout(stop, operatorLimits.stuckMs))
  }
}

function explain({ reason, message, cause }: ThreadEnded): string {
  if (reason === 'crashed') return `it threw ${withPlace(cause)}`
  if (reason === 'timeout') return `it did not load within ${operatorLimits.loadMs} ms`
  return cause === unsettledAwait ? 'a top-level await never ends' : message
}

/** An error with the first line of its stack. */
function withPlace(error: unknown): string {
  const place = error instanceof Error && /^\s+(at (?!.*node:).*)$/m.exec(error.stack ?? '')?.[1]
  return `"${messageOf(error)}"${place ? ` ${place}` : ''}`
}
