import type { Readable } from 'node:stream'
import { type ResourceLimits, Worker } from 'node:worker_threads'
import { messageOf } from '../../errors.ts'
import { linesOf } from '../lines.ts'
import { distFile } from '../sandbox/dist-file.ts'
import { CpuStopwatch, cpuClockOf } from './cpu-time.ts'
import { type FromWorker, type Protocol, type ToWorker, unpackError } from './messages.ts'
import { setRunningTimeout } from './running-timeout.ts'

export interface ThreadOptions<P extends Protocol> {
  /** The name of a source file that calls `serve`, without `.ts`. The build finds it by its end. */
  entry: `${string}-worker`
  /** The worker's `workerData`. */
  data?: unknown
  resourceLimits?: ResourceLimits
  onNotice?(notice: P['fromWorker']): void
  /** Told once, before the open calls fail. */
  onEnd?(end: ThreadEnded): void
  /** Takes the lines that the worker prints, which otherwise go to the process's own output. */
  onOutput?(line: string): void
}

/** Only the end of its thread can interrupt a call, so a signal or a timeout fails all open calls. */
export interface CallOptions {
  signal?: AbortSignal | undefined
  /** As `setRunningTimeout` counts it. */
  timeoutMs?: number
  /** Told the thread's CPU time during the call, however the call ends. */
  onCpuTime?(cpuMs: number): void
}

/** Why a call has no answer. The `cause` of a crash is the error, and that of an exit the status. */
export class ThreadEnded extends Error {
  constructor(
    readonly reason: 'stopped' | 'timeout' | 'crashed' | 'exited',
    message: string,
    cause?: unknown,
  ) {
    super(message, { cause })
  }
}

/** One worker thread, from its start to its end. It keeps the process alive only during calls. */
export class Thread<P extends Protocol> {
  readonly cpuClock = cpuClockOf(() => this.threadId)
  /** Whether the worker has got as far as `serve`. */
  hasLoaded = false
  private readonly worker: Worker
  private readonly calls = new Map<number, PromiseWithResolvers<P['result']>>()
  private lastId = 0
  private threadId: string | undefined
  private ended: ThreadEnded | undefined

  constructor(private readonly options: ThreadOptions<P>) {
    const { entry, data, resourceLimits, onOutput } = options
    this.worker = new Worker(distFile(`${entry}.js`), {
      workerData: data,
      resourceLimits,
      // The peer's loaders and inspector flags are not for its threads.
      execArgv: [],
      stdout: onOutput !== undefined,
      stderr: onOutput !== undefined,
    })
    if (onOutput) {
      for (const input of [this.worker.stdout, this.worker.stderr]) void passOn(input, onOutput)
    }
    this.worker.on('message', message => this.receive(message))
    this.worker.on('error', error => this.end(new ThreadEnded('crashed', messageOf(error), error)))
    this.worker.on('exit', status =>
      this.end(new ThreadEnded('exited', `it exited with status ${status}`, status)),
    )
    this.worker.unref()
  }

  get isAlive(): boolean {
    return this.ended === undefined
  }

  /** Rejects with what the worker threw, the signal's reason, or a `ThreadEnded`. */
  async call(request: P['request'], options: CallOptions = {}): Promise<P['result']> {
    const { signal, timeoutMs, onCpuTime } = options
    signal?.throwIfAborted()
    if (this.ended) throw this.ended
    const id = ++this.lastId
    const stopwatch = onCpuTime && new CpuStopwatch(this.cpuClock)
    this.post({ id, request })
    const call = Promise.withResolvers<P['result']>()
    this.calls.set(id, call)
    this.worker.ref()
    const abort = (): void => {
      call.reject(signal?.reason)
      void this.stop('a call was cancelled')
    }
    signal?.addEventListener('abort', abort)
    const timeOut = (): unknown =>
      this.end(new ThreadEnded('timeout', `it did not answer within ${timeoutMs} ms`))
    const cancelTimeout =
      timeoutMs === undefined ? undefined : setRunningTimeout(timeOut, timeoutMs)
    try {
      return await call.promise
    } finally {
      cancelTimeout?.()
      signal?.removeEventListener('abort', abort)
      this.calls.delete(id)
      if (this.calls.size === 0 && this.isAlive) this.worker.unref()
      if (stopwatch) onCpuTime(stopwatch.elapsedMs)
    }
  }

  notify(notice: P['toWorker']): void {
    this.post({ notice })
  }

  /** Open calls fail at once. A thread that waits in native code ends only when that returns. */
  async stop(message = 'it was stopped'): Promise<void> {
    await this.end(new ThreadEnded('stopped', message))
  }

  private end(end: ThreadEnded): Promise<unknown> {
    if (!this.ended) {
      this.ended = end
      // The system forgets a thread's CPU time with the thread, and may give its id to another.
      this.cpuClock()
      this.threadId = undefined
      this.options.onEnd?.(end)
      for (const call of this.calls.values()) call.reject(end)
    }
    return this.worker.terminate()
  }

  private receive(message: FromWorker<P>): void {
    if (this.ended) return
    if ('result' in message) this.calls.get(message.id)?.resolve(message.result)
    else if ('notice' in message) this.options.onNotice?.(message.notice)
    else if ('error' in message) this.calls.get(message.id)?.reject(unpackError(message.error))
    else {
      this.threadId = message.threadId
      this.hasLoaded = true
    }
  }

  private post(message: ToWorker<P>): void {
    this.worker.postMessage(message)
  }
}

async function passOn(output: Readable, onLine: (line: string) => void): Promise<void> {
  for await (const line of linesOf(output)) onLine(line)
}

export function isTimeout(error: unknown): boolean {
  return error instanceof ThreadEnded && error.reason === 'timeout'
}
