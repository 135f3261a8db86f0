import { messageOf } from '../../../errors.ts'
import type { Log } from '../../../platform/log.ts'
import { LazyThread } from '../../../platform/threads/lazy-thread.ts'
import type { CallOptions } from '../../../platform/threads/thread.ts'
import { trialLimits } from './limits.ts'
import type { Task, Verdict } from './messages.ts'

export interface Trying {
  request: Task
  result: Verdict
}

/** A thread in which packages run, apart from agents' turns. It lives only while it has work. */
export class TrialThread {
  private readonly thread: LazyThread<Trying>

  constructor(
    private readonly log: Log,
    private readonly halted: AbortSignal,
  ) {
    this.thread = new LazyThread({
      entry: 'trial-worker',
      idleMs: trialLimits.idleMs,
      // WebAssembly frames are large: QuickJS must reach its own stack limit before V8 does.
      resourceLimits: { stackSizeMb: 16, maxYoungGenerationSizeMb: 8, maxOldGenerationSizeMb: 256 },
    })
    halted.addEventListener('abort', () => this.thread.stop())
  }

  /** A failure of the thread is that package's verdict. */
  async perform(
    task: Task,
    cancelled: AbortSignal,
    onCpuTime: CallOptions['onCpuTime'],
  ): Promise<Verdict> {
    this.halted.throwIfAborted()
    let grace: NodeJS.Timeout | undefined
    const cancel = (): void => {
      grace = setTimeout(() => this.thread.stop(), trialLimits.graceMs)
    }
    cancelled.addEventListener('abort', cancel)
    try {
      return await this.thread.call(task, { timeoutMs: trialLimits.stuckMs, onCpuTime })
    } catch (error) {
      void this.thread.stop()
      this.halted.throwIfAborted()
      cancelled.throwIfAborted()
      this.log.error(
        { reason: messageOf(error), package: 'plan' in task ? task.plan[0].name : undefined },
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
    }
  }
}
