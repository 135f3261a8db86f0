import { createInterface } from 'node:readline'
import { Worker } from 'node:worker_threads'
import type { Encoded } from '../../../../agents/formats/turn.ts'
import { messageOf } from '../../../errors.ts'
import type { Caller } from '../../../kernel/turns/services.ts'
import type { Log } from '../../../platform/log.ts'
import { distFile } from '../../../platform/sandbox/dist-file.ts'
import { operatorLimits } from '../limits.ts'
import type { Description, FromService, ToService } from './messages.ts'

/** Node's exit status for a module that waits for nothing that could still happen. */
const unsettledAwait = 13

/** One life of a service's thread. Whatever the service does there ends at most that thread. */
export class ServiceThread {
  isAlive = true
  private readonly worker: Worker
  private readonly loading = Promise.withResolvers<Description>()
  private readonly calls = new Map<number, PromiseWithResolvers<Encoded>>()
  private lastId = 0
  private isLoaded = false
  /** Runs while the thread owes a sign of life. */
  private watchdog: NodeJS.Timeout | undefined

  constructor(
    moduleUrl: string,
    private readonly file: string,
    private readonly log: Log,
  ) {
    this.worker = new Worker(distFile('service-worker.js'), {
      workerData: moduleUrl,
      execArgv: [],
      resourceLimits: { maxOldGenerationSizeMb: operatorLimits.heapMiB },
      // The peer's standard output is for `--json` alone.
      stdout: true,
      stderr: true,
    })
    for (const input of [this.worker.stdout, this.worker.stderr]) {
      createInterface({ input }).on('line', line => log.info({ service: file }, line))
    }
    this.worker.on('message', message => this.receive(message))
    this.worker.on('error', error => this.lose(`it threw ${withPlace(error)}`))
    this.worker.on('exit', status =>
      this.lose(
        status === unsettledAwait
          ? 'a top-level await never ends'
          : `it exited with status ${status}`,
      ),
    )
    this.watch(operatorLimits.loadMs, `it did not load within ${operatorLimits.loadMs} ms`)
  }

  /** Rejects with a reason for the operator. */
  get loaded(): Promise<Description> {
    return this.loading.promise
  }

  /** For a thread that has loaded or stopped. Rejects with a reason for the agent. */
  async call(
    method: string,
    args: unknown[],
    { agent, level }: Caller,
    signal: AbortSignal,
  ): Promise<Encoded> {
    signal.throwIfAborted()
    if (!this.isAlive) throw new Error(stopped)
    const id = ++this.lastId
    const call = Promise.withResolvers<Encoded>()
    const cancel = (): void => {
      call.reject(signal.reason)
      this.post({ kind: 'cancel', id })
      this.watch(operatorLimits.stuckMs, `it is stuck, after a call of ${method}`)
    }
    this.calls.set(id, call)
    signal.addEventListener('abort', cancel)
    this.post({ kind: 'call', id, method, args, agent, level })
    return call.promise.finally(() => {
      this.calls.delete(id)
      signal.removeEventListener('abort', cancel)
    })
  }

  stop(reason = 'the peer has stopped'): void {
    this.isAlive = false
    this.unwatch()
    this.loading.reject(new Error(reason))
    for (const call of this.calls.values()) call.reject(new Error(stopped))
    // Not awaited: a thread that waits in native code ends only when that returns.
    void this.worker.terminate()
  }

  private receive(message: FromService): void {
    this.unwatch()
    if (message.kind === 'loaded') {
      this.isLoaded = true
      this.loading.resolve(message.description)
    } else if (message.kind === 'unfit') this.stop(message.reason)
    else if (message.kind === 'result') this.calls.get(message.id)?.resolve(message.result)
    else if (message.kind === 'failure') {
      const { id, reason, stack } = message
      this.log.warn({ service: this.file, stack }, `A call of a service failed: ${reason}`)
      this.calls.get(id)?.reject(new Error(reason))
    }
  }

  private lose(reason: string): void {
    if (!this.isAlive) return
    if (this.isLoaded) {
      const message = `A service has stopped: ${reason}. It starts again at the next call.`
      this.log.warn({ service: this.file }, message)
    }
    this.stop(reason)
  }

  private watch(patienceMs: number, reason: string): void {
    if (this.isAlive) this.watchdog ??= setTimeout(() => this.lose(reason), patienceMs)
  }

  private unwatch(): void {
    clearTimeout(this.watchdog)
    this.watchdog = undefined
  }

  private post(message: ToService): void {
    this.worker.postMessage(message)
  }
}

const stopped =
  "the service has stopped, and starts again at the next call. The peer's log says why."

/** An error with the first line of its stack. */
function withPlace(error: unknown): string {
  const place = error instanceof Error && /^\s+(at (?!.*node:).*)$/m.exec(error.stack ?? '')?.[1]
  return `"${messageOf(error)}"${place ? ` ${place}` : ''}`
}
