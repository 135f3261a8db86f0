import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import { messageOf } from '../../../errors.ts'
import type { Log } from '../../../platform/log.ts'
import { distFile } from '../../../platform/sandbox/dist-file.ts'
import { trialLimits } from './limits.ts'
import type { Task, Verdict } from './messages.ts'

/** Images are differences from one blank state, so all threads of a peer must use the same. */
export interface Blank {
  state?: unknown
}

/** A thread in which packages run, apart from agents' turns. It lives only while it has work. */
export class TrialThread {
  private worker: Worker | undefined
  private idle: NodeJS.Timeout | undefined

  constructor(
    private readonly blank: Blank,
    private readonly log: Log,
    private readonly halted: AbortSignal,
  ) {
    halted.addEventListener('abort', () => this.stop())
  }

  /** One at a time. A failure of the thread is that package's verdict. */
  async perform(task: Task, cancelled: AbortSignal): Promise<Verdict> {
    this.halted.throwIfAborted()
    clearTimeout(this.idle)
    let grace: NodeJS.Timeout | undefined
    const cancel = (): void => {
      grace = setTimeout(() => this.stop(), trialLimits.graceMs)
    }
    cancelled.addEventListener('abort', cancel)
    try {
      const worker = this.worker ?? (await this.start())
      worker.postMessage(task)
      return (await this.reply(worker)) as Verdict
    } catch (error) {
      this.stop()
      this.halted.throwIfAborted()
      cancelled.throwIfAborted()
      this.log.error(
        { reason: messageOf(error), package: task.plan[0].name },
        'the trial thread was lost',
      )
      return {
        hits: [],
        reason: "Its sandbox failed. The peer's log says why.",
        failure: 'passing',
      }
    } finally {
      cancelled.removeEventListener('abort', cancel)
      clearTimeout(grace)
      this.idle = setTimeout(() => this.stop(), trialLimits.idleMs).unref()
    }
  }

  private async start(): Promise<Worker> {
    const worker = new Worker(distFile('trial-worker.js'), {
      // No loaders or inspector flags of the peer's.
      execArgv: [],
      // WebAssembly frames are large: QuickJS must reach its own stack limit before V8 does.
      resourceLimits: { stackSizeMb: 16, maxYoungGenerationSizeMb: 8, maxOldGenerationSizeMb: 256 },
    })
    worker.unref()
    worker.on('error', () => {
      if (this.worker === worker) this.stop()
    })
    this.worker = worker
    const offered = await this.reply(worker)
    this.blank.state ??= offered
    worker.postMessage(this.blank.state)
    return worker
  }

  private async reply(worker: Worker): Promise<unknown> {
    const waiting = new AbortController()
    const giveUp = (): void => waiting.abort()
    const watchdog = setTimeout(giveUp, trialLimits.stuckMs)
    worker.once('exit', giveUp)
    try {
      const [message] = await once(worker, 'message', { signal: waiting.signal })
      return message
    } finally {
      clearTimeout(watchdog)
      worker.off('exit', giveUp)
    }
  }

  private stop(): void {
    void this.worker?.terminate()
    this.worker = undefined
  }
}
