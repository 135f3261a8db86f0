import type { Cancel, Clock } from '../../platform/clock.ts'
import type { Log } from '../../platform/log.ts'
import type { Store } from '../../platform/store/store.ts'

/** Node.js fires a longer timer at once. */
const longestDelayMs = 2 ** 31 - 1

/** Runs the kernel's background work, keeps one task's fault from the rest, and ends it all at once. */
export class Tasks {
  stopped = false
  private readonly timers = new Set<Cancel>()

  constructor(private readonly parts: { clock: Clock; store: Store; log: Log }) {}

  /** If the work throws, its writes are taken back. */
  run(work: () => void): void {
    if (this.stopped) return
    try {
      this.parts.store.atomically(work)
    } catch (error) {
      this.report(error)
    }
  }

  /** Starts the work once the present step is over, and before that step's batch is written. */
  detach(work: () => Promise<void> | void): void {
    Promise.resolve()
      .then(() => (this.stopped ? undefined : work()))
      .catch(error => this.report(error))
  }

  after(delayMs: number, work: () => void): Cancel {
    if (this.stopped) return () => {}
    const cancel = this.parts.clock.after(Math.min(Math.max(delayMs, 0), longestDelayMs), () => {
      this.timers.delete(cancel)
      this.run(work)
    })
    this.timers.add(cancel)
    return () => {
      this.timers.delete(cancel)
      cancel()
    }
  }

  whenDurable(work: () => void): void {
    this.parts.store.whenDurable(() => this.run(work))
  }

  stop(): void {
    this.stopped = true
    for (const cancel of this.timers) cancel()
    this.timers.clear()
  }

  private report(error: unknown): void {
    if (!this.stopped) this.parts.log.error({ err: error }, 'A background task failed')
  }
}
