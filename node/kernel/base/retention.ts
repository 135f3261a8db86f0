import { retentionLimits } from '../../limits.ts'
import { Maps } from '../../platform/store/maps.ts'
import type { Store } from '../../platform/store/store.ts'
import type { PeerClock } from './peer-clock.ts'
import type { Tasks } from './tasks.ts'

export interface RetentionParts {
  store: Store
  clock: PeerClock
  sweepEveryMs: number
  tasks: Tasks
}

export interface RetentionRule {
  count: number
  ageMs: number
}

/** A sweep holds the event loop for no longer than this many records take. */
const recordsPerSweep = 200

/** Collects records of one kind, the oldest first, once there are too many or they are too old. */
export class Retention {
  private readonly kept: Maps<number>

  constructor(
    private readonly parts: RetentionParts,
    private readonly kind: string,
    private readonly rule: RetentionRule,
    private readonly collect: (key: string, keptAt: number) => void,
  ) {
    this.kept = new Maps(parts.store, 'retention')
    parts.tasks.after(0, () => this.sweep())
  }

  /** Starts the record's time anew. */
  keep(key: string): void {
    const now = this.parts.clock.now()
    const before = this.kept.get(this.kind, key)
    if (before !== undefined && now - before < retentionLimits.sweepEveryMs) return
    this.kept.put(this.kind, key, now, now)
    if (this.kept.size(this.kind) > this.rule.count) this.collectOldest()
  }

  /** Takes a record that is in use again out of the collector's hands. */
  spare(key: string): void {
    this.kept.delete(this.kind, key)
  }

  keptAt(key: string): number | undefined {
    return this.kept.get(this.kind, key)
  }

  keys(): string[] {
    return this.kept.keys(this.kind)
  }

  private sweep(): void {
    const oldest = this.parts.clock.now() - this.rule.ageMs
    const isDue = (): boolean => (this.kept.first(this.kind)?.rank ?? Infinity) < oldest
    for (let swept = 0; swept < recordsPerSweep && isDue(); swept++) this.collectOldest()
    this.parts.tasks.after(isDue() ? 0 : this.parts.sweepEveryMs, () => this.sweep())
  }

  private collectOldest(): void {
    const first = this.kept.first(this.kind)
    if (!first) return
    this.kept.delete(this.kind, first.key)
    this.collect(first.key, first.rank)
  }
}
