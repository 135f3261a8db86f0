import pLimit, { type LimitFunction } from 'p-limit'
import type { Protocol } from './messages.ts'
import { type CallOptions, Thread, type ThreadOptions } from './thread.ts'

export interface LazyThreadOptions<P extends Protocol> extends ThreadOptions<P> {
  /** The thread ends, and frees its memory, after this long without a call. */
  idleMs: number
  /** The default is 1, so that a call which ends the thread fails no other. */
  callsAtOnce?: number
}

/** A `Thread` that starts with the first call, and again with the first after its end. */
export class LazyThread<P extends Protocol> {
  private readonly limit: LimitFunction
  private thread: Thread<P> | undefined
  private idle: NodeJS.Timeout | undefined
  private calls = 0

  constructor(private readonly options: LazyThreadOptions<P>) {
    this.limit = pLimit(options.callsAtOnce ?? 1)
  }

  /** Those that wait are included. */
  get openCalls(): number {
    return this.calls
  }

  /** A timeout does not count the wait for earlier calls. */
  async call(request: P['request'], options: CallOptions = {}): Promise<P['result']> {
    clearTimeout(this.idle)
    this.calls++
    try {
      return await this.limit(() => {
        options.signal?.throwIfAborted()
        if (!this.thread?.isAlive) this.thread = new Thread(this.options)
        return this.thread.call(request, options)
      })
    } finally {
      if (--this.calls === 0) this.idle = setTimeout(() => this.stop(), this.options.idleMs).unref()
    }
  }

  /** Starts no thread. */
  notify(notice: P['toWorker']): void {
    this.thread?.notify(notice)
  }

  async stop(message?: string): Promise<void> {
    await this.thread?.stop(message)
  }
}
