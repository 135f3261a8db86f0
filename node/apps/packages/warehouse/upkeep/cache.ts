import pLimit from 'p-limit'
import type { PackageVersion } from '../../../../../agents/apps/packages/sdk/warehouse.ts'
import { MiB } from '../../../../limits.ts'
import type { Cancel } from '../../../../platform/clock.ts'
import { Table } from '../../../../platform/store/table.ts'
import { type Component, idOf, keepingOf } from '../component.ts'
import { warehouseLimits } from '../limits.ts'
import type { UpkeepParts } from './parts.ts'
import { type Register, sizeOf } from './register.ts'
import { Vouching } from './vouching.ts'

export interface TrimOptions {
  dryRun?: boolean
  /** Drops all that can go, and not only what is over the cap. */
  all?: boolean
  /** Leaves what was used this lately, which a download may be about to read. */
  spareMs?: number
  signal?: AbortSignal
}

type Entry = PackageVersion & { sizeBytes: number }

export interface TrimReport {
  removed: Entry[]
  /** They should have gone, but no connected member has another sound copy. */
  lastCopies: Entry[]
  freedBytes: number
  /** What is left. */
  cacheBytes: number
  capBytes: number
}

/** Holds what was fetched, and neither added nor pinned, under its cap. The least used goes first. */
export class Cache {
  private readonly usedAt: Table<number>
  /** Exact, where the table is only written now and then. */
  private readonly usedLately = new Map<string, number>()
  private readonly vouching: Vouching
  private readonly oneAtATime = pLimit(1)
  private next: { delayMs: number; cancel: Cancel } | undefined

  constructor(
    private readonly parts: UpkeepParts,
    private readonly register: Register,
  ) {
    const { host, warehouse, exchange } = parts
    this.usedAt = new Table(host.store, 'package-used')
    this.vouching = new Vouching(parts)
    exchange.onUse(used => keepingOf(used) === 'cached' && this.touch(idOf(used)))
    warehouse.onChange(changed => this.noteUse(changed))
  }

  trimSoon(delayMs: number = warehouseLimits.trimAfterMs): void {
    if (this.next && this.next.delayMs <= delayMs) return
    const { tasks } = this.parts.host
    this.next?.cancel()
    const cancel = tasks.after(delayMs, () => {
      this.next = undefined
      tasks.detach(() => this.trimUnasked())
    })
    this.next = { delayMs, cancel }
  }

  trim(options: TrimOptions = {}): Promise<TrimReport> {
    return this.oneAtATime(async () => {
      await this.parts.host.store.durable()
      const cached = this.register.cached()
      const capBytes = Math.floor(this.parts.settings().cacheMiB * MiB)
      const targetBytes = options.all ? 0 : capBytes
      const report = { removed: [], lastCopies: [], freedBytes: 0, capBytes }
      const trimmed: TrimReport = { ...report, cacheBytes: sizeOf(cached) }
      if (trimmed.cacheBytes <= targetBytes) return trimmed
      for (const batch of batchesOf(this.leastUsedFirst(cached, options))) {
        options.signal?.throwIfAborted()
        if (trimmed.cacheBytes <= targetBytes) break
        await this.vouching.ask(batch, spare => {
          for (const tarball of batch) {
            if (trimmed.cacheBytes <= targetBytes) break
            this.settle(tarball, spare.includes(tarball), options, trimmed)
          }
        })
      }
      return trimmed
    })
  }

  private settle(
    asked: Component,
    isSpare: boolean,
    options: TrimOptions,
    report: TrimReport,
  ): void {
    const { warehouse } = this.parts
    const { name, version, sizeBytes } = asked
    // It may have been pinned, used or removed while the others were asked.
    const held = warehouse.tarball(asked)
    if (!held || keepingOf(held) !== 'cached') report.cacheBytes -= sizeBytes
    else if (!isSpare) report.lastCopies.push({ name, version, sizeBytes })
    else if (!this.isSpared(held, options)) {
      if (!options.dryRun) warehouse.drop(held)
      report.removed.push({ name, version, sizeBytes })
      report.freedBytes += sizeBytes
      report.cacheBytes -= sizeBytes
    }
  }

  private async trimUnasked(): Promise<void> {
    if (this.oneAtATime.activeCount > 0) return this.trimSoon()
    const { spareMs, trimAgainMs } = warehouseLimits
    const report = await this.trim({ spareMs, signal: this.parts.halted })
    if (report.cacheBytes <= report.capBytes) return
    const isStuck = sizeOf(report.lastCopies) === report.cacheBytes
    // Peers that trim at once do not vouch for each other, so they must not meet again.
    this.trimSoon((isStuck ? trimAgainMs : spareMs) * (1 + Math.random() / 2))
  }

  private leastUsedFirst(cached: Component[], options: TrimOptions): Component[] {
    return cached
      .filter(tarball => !this.isSpared(tarball, options))
      .map(tarball => ({ tarball, usedAt: this.lastUseOf(tarball) }))
      .sort((a, b) => a.usedAt - b.usedAt)
      .map(({ tarball }) => tarball)
  }

  private isSpared(tarball: Component, { spareMs = 0 }: TrimOptions): boolean {
    const idleMs = this.parts.host.clock.now() - this.lastUseOf(tarball)
    return Math.abs(idleMs) < spareMs
  }

  private noteUse(used: PackageVersion): void {
    const { warehouse } = this.parts
    const id = idOf(used)
    if (warehouse.tarballs(used).some(tarball => keepingOf(tarball) === 'cached')) {
      this.touch(id)
      this.trimSoon()
    } else {
      this.usedLately.delete(id)
      if (this.usedAt.has(id)) this.usedAt.delete(id)
    }
  }

  /** To serve a tarball must not wait for the disk. */
  private touch(id: string): void {
    const now = this.parts.host.clock.now()
    this.usedLately.set(id, now)
    const writtenAt = this.usedAt.get(id) ?? Number.NEGATIVE_INFINITY
    if (Math.abs(now - writtenAt) > warehouseLimits.usePrecisionMs) this.usedAt.put(id, now)
  }

  private lastUseOf(tarball: Component): number {
    const id = idOf(tarball)
    return this.usedLately.get(id) ?? this.usedAt.get(id) ?? 0
  }
}

function* batchesOf(tarballs: Component[]): Iterable<Component[]> {
  const { vouchTarballs, vouchBytes } = warehouseLimits
  let batch: Component[] = []
  for (const tarball of tarballs) {
    batch.push(tarball)
    if (batch.length < vouchTarballs && sizeOf(batch) < vouchBytes) continue
    yield batch
    batch = []
  }
  if (batch.length > 0) yield batch
}
