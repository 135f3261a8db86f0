import { frozenCopy } from '../../../crypto/frozen.ts'
import { AreError, messageOf } from '../../errors.ts'
import type { Clock } from '../clock.ts'
import { Damage } from './damage.ts'
import type { Disk, KeyRange } from './disk.ts'
import { FlushTiming } from './flush-timing.ts'
import { type Cell, RecordCache, type Section } from './record-cache.ts'

interface Waiter {
  done(): void
  failed?(error: AreError): void
}

interface Batch {
  number: number
  changes: Cell[]
  waiters: Waiter[]
}

const emptyBatch = (number: number): Batch => ({ number, changes: [], waiters: [] })

/**
 * Synchronous reads and writes of records, with group commit. What is read is frozen.
 *
 * A write is visible to reads at once and reaches the disk in order. Whatever is written without
 * an `await` in between lands in one batch, so it survives a crash whole or not at all. Nothing
 * that depends on a write may leave the peer except through `whenDurable` or `durable`.
 */
export class Store {
  /** Set once a write has failed or damage is found. From then on nothing more is stored or acknowledged. */
  failure: AreError | undefined
  /** Hears what a waiter has thrown. Left as it is, that is an unhandled rejection. */
  onFault = (error: unknown): void => void Promise.reject(error)
  /** Runs just before each batch that changes something is written, and may add to it. */
  beforeWrite: (() => void) | undefined
  private readonly cache: RecordCache
  private open = emptyBatch(1)
  private writing: Batch | undefined
  private readonly timing: FlushTiming
  private undo: (() => void)[] | undefined
  private readonly awaitingCommit: (() => void)[] = []

  constructor(
    private readonly disk: Disk,
    clock: Clock,
    private readonly onFailure: (error: AreError) => void = () => {},
  ) {
    this.cache = new RecordCache(disk)
    this.timing = new FlushTiming(clock, () => void this.flush())
    void disk.damaged?.then(damage => this.fail(damage))
  }

  /** Whether there are writes that have yet to set out for the disk. */
  get hasOpenWrites(): boolean {
    return this.open.changes.length > 0
  }

  /** No prefix may begin with another. */
  section(prefix: string): Section {
    return this.cache.section(prefix)
  }

  get(key: string, section = this.section('')): unknown {
    return this.cache.get(section, key)
  }

  /** `isNew` is the caller's word that the key has no record. */
  set(key: string, record: unknown, section = this.section(''), isNew = false): void {
    const copy = frozenCopy(record)
    const { number, changes } = this.open
    const cell = this.cache.cell(section, key, isNew)
    const { record: before, batch } = cell
    this.undo?.push(() => {
      cell.record = before
      cell.batch = batch
      if (batch !== number) changes.pop()
    })
    cell.record = copy
    if (batch === number) return
    cell.batch = number
    changes.push(cell)
    this.scheduleFlush()
  }

  /** Runs synchronous work. If it throws, its writes and the callbacks that it left are taken back. */
  atomically<T>(work: () => T): T {
    const outer = this.undo
    const undo = outer ?? []
    const mark = undo.length
    this.undo = undo
    try {
      return work()
    } catch (error) {
      for (const step of undo.splice(mark).reverse()) step()
      throw error
    } finally {
      this.undo = outer
      if (!outer && this.awaitingCommit.length > 0)
        for (const action of this.awaitingCommit.splice(0)) this.tell(action)
    }
  }

  /**
   * For a change to memory, which a rollback could not undo. It runs as soon as the outermost
   * `atomically` has succeeded, or at once outside of any. The writes are not on disk by then.
   */
  afterCommit(action: () => void): void {
    if (!this.undo) {
      action()
      return
    }
    this.awaitingCommit.push(action)
    this.undo.push(() => this.awaitingCommit.pop())
  }

  /** Calls back, in order, once the writes so far and the rest of their batch are on disk. */
  whenDurable(done: () => void, failed?: (error: AreError) => void): void {
    if (this.failure) {
      failed?.(this.failure)
      return
    }
    const { waiters } = this.open
    waiters.push({ done, failed })
    this.undo?.push(() => waiters.pop())
    this.scheduleFlush()
  }

  /** Lets the open batch wait a moment for writes that are on their way, until the result is called. */
  expectWrites(): () => void {
    return this.timing.expect()
  }

  durable(): Promise<void> {
    return new Promise((resolve, reject) => this.whenDurable(resolve, reject))
  }

  /** A packed snapshot that includes every write so far. Entries may have changed when they are read. */
  async *scan(range: KeyRange): AsyncIterable<[string, Uint8Array]> {
    await this.durable()
    yield* this.disk.scan(range)
  }

  /** Looks for damage that no read has met yet, and rejects with it. */
  async verify(): Promise<void> {
    await this.disk.verify?.()
  }

  async close(): Promise<void> {
    await this.durable().catch(() => {})
    this.refuse(new AreError('unreachable', 'The peer is stopping. Start it again with `are up`.'))
    await this.disk.close()
  }

  private scheduleFlush(): void {
    if (!this.writing && !this.failure) this.timing.request(this.open.waiters.length > 0)
  }

  private async flush(): Promise<void> {
    if (this.failure) return
    const batch = this.open
    this.writing = batch
    if (this.hasOpenWrites) this.beforeWrite?.()
    this.open = emptyBatch(batch.number + 1)
    try {
      if (batch.changes.length > 0) await this.cache.write(batch.number, batch.changes)
    } catch (error) {
      const failure = new AreError(
        'disk',
        `This peer cannot write to its disk (${messageOf(error)}), so it accepts no more work. All that it acknowledged is stored. Free some space or mend the disk, then restart the peer.`,
      )
      this.fail(error instanceof Damage ? error : failure)
      return
    }
    this.writing = undefined
    if (this.hasOpenWrites || this.open.waiters.length > 0) this.scheduleFlush()
    for (const waiter of batch.waiters) this.tell(waiter.done)
  }

  /** The waiters behind a faulty one hold frames and answers that would otherwise never leave. */
  private tell(waiter: () => void): void {
    try {
      waiter()
    } catch (error) {
      this.onFault(error)
    }
  }

  private fail(failure: AreError): void {
    if (this.failure) return
    this.refuse(failure)
    this.onFailure(failure)
  }

  private refuse(failure: AreError): void {
    const first = this.failure ?? failure
    this.failure = first
    const waiters = [...(this.writing?.waiters.splice(0) ?? []), ...this.open.waiters.splice(0)]
    for (const waiter of waiters) this.tell(() => waiter.failed?.(first))
  }
}
