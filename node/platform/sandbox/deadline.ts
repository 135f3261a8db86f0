/** How long the interrupt handler has to stop the guest, before its whole thread is ended. */
export const interruptGraceMs = 250

/**
 * Until when a thread may stay inside the guest, in memory that the main thread reads too. Slow
 * built-ins never consult the interrupt handler, and a promise's executor can swallow its error, so
 * only the main thread can stop every runaway. A `node:vm` timeout would double a turn's cost.
 */
export class Deadline {
  private readonly cell: BigInt64Array

  constructor(readonly shared = new SharedArrayBuffer(8)) {
    this.cell = new BigInt64Array(shared)
  }

  set(budgetMs: number): void {
    const budgetNs = BigInt(Math.ceil(Math.max(budgetMs, 0) * 1e6))
    Atomics.store(this.cell, 0, process.hrtime.bigint() + budgetNs)
  }

  clear(): void {
    Atomics.store(this.cell, 0, 0n)
  }

  /** Zero or less unless the thread is inside the guest, and late. */
  get overdueMs(): number {
    const deadline = Atomics.load(this.cell, 0)
    return deadline === 0n ? 0 : Number(process.hrtime.bigint() - deadline) / 1e6
  }
}
