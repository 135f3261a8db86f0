import type { CpuClock, CpuStopwatch } from '../threads/cpu-time.ts'

/** The CPU time that the interrupt handler has to stop the guest, before its thread is ended. */
export const interruptGraceMs = 250

/**
 * Up to what CPU time a thread may stay inside the guest, in memory that the main thread reads too.
 * Slow built-ins never consult the interrupt handler, and a promise's executor can swallow its
 * error, so only the main thread can stop every runaway. A `node:vm` timeout would double a turn's
 * cost.
 */
export class Deadline {
  private readonly cell: BigInt64Array
  private stopwatch: CpuStopwatch | undefined
  private limitMs = 0

  constructor(readonly shared = new SharedArrayBuffer(8)) {
    this.cell = new BigInt64Array(shared)
  }

  set(stopwatch: CpuStopwatch, limitMs: number): void {
    this.stopwatch = stopwatch
    this.limitMs = limitMs
    Atomics.store(this.cell, 0, BigInt(Math.ceil(stopwatch.startMs + limitMs)))
  }

  clear(): void {
    this.stopwatch = undefined
    Atomics.store(this.cell, 0, 0n)
  }

  /** For the thread itself. */
  get hasPassed(): boolean {
    return this.stopwatch?.exceeds(this.limitMs) ?? false
  }

  /** For the main thread, which has the other's clock. */
  isIgnored(clock: CpuClock): boolean {
    const deadlineMs = Number(Atomics.load(this.cell, 0))
    return deadlineMs > 0 && clock() > deadlineMs + interruptGraceMs
  }
}
