import { auditLimits } from '../../limits.ts'
import type { Clock } from '../../platform/clock.ts'
import type { Log } from '../../platform/log.ts'
import type { Store } from '../../platform/store/store.ts'
import { Journal } from './journal.ts'

export interface Incident {
  /**
   * `tampering`: something signed or stored was changed, forged or replayed. `refusal`: a level,
   * a budget or a limit said no. `membership`: who belongs has changed, or an outsider knocked.
   * `upgrade`: an agent's code has changed. `rollback`: a peer has gone back in time, or runs twice.
   * `grant`: an ability was granted or withdrawn. `use`: an agent has used one.
   */
  kind: 'tampering' | 'refusal' | 'membership' | 'upgrade' | 'rollback' | 'grant' | 'use'
  /** The peer that it came from: a name, or the id of one that has none. */
  peer?: string | undefined
  agent?: string | undefined
  reason: string
}

export interface AuditEntry extends Incident {
  at: number
  /** Incidents of this kind and peer that came too fast to be recorded since the entry before. */
  skipped?: number
}

/** What this peer has refused or found changed. Each kind has its own list, so a flood hides no other. */
export class Audit {
  /** Since the start, with those that came too fast to be recorded. */
  readonly counts: Record<Incident['kind'], number> = {
    tampering: 0,
    refusal: 0,
    membership: 0,
    upgrade: 0,
    rollback: 0,
    grant: 0,
    use: 0,
  }
  private readonly entries: Journal<AuditEntry>
  private readonly bursts = new Map<string, { since: number; count: number; skipped: number }>()

  constructor(private readonly parts: { store: Store; clock: Clock; log: Log }) {
    this.entries = new Journal(parts.store, 'audit', auditLimits.kept, entry => entry.reason.length)
  }

  /** The entry is written just after the present step, which may be about to be taken back. */
  record({ kind, peer, agent, reason }: Incident): void {
    const { store, clock, log } = this.parts
    const at = clock.now()
    this.counts[kind]++
    const source = `${kind} ${peer}`
    const earlier = this.bursts.get(source)
    const isRecent = earlier !== undefined && Math.abs(at - earlier.since) < auditLimits.burstMs
    const burst = isRecent ? earlier : { since: at, count: 0, skipped: earlier?.skipped ?? 0 }
    if (this.bursts.size >= auditLimits.sources) this.bursts.clear()
    this.bursts.set(source, burst)
    // Only the peer's user, and those whom it trusts, can cause these, and each must be on record.
    const isGranted = kind === 'grant' || kind === 'use'
    if (!isGranted && ++burst.count > auditLimits.perBurst) {
      burst.skipped++
      return
    }
    const entry = { at, kind, peer, agent, reason: reason.slice(0, auditLimits.reasonChars) }
    const skipped = burst.skipped || undefined
    burst.skipped = 0
    log[isGranted || kind === 'upgrade' ? 'info' : 'warn']({ kind, peer, agent }, entry.reason)
    queueMicrotask(() => store.failure ?? this.entries.append(kind, { ...entry, skipped }))
  }

  /** The oldest first. */
  list(): AuditEntry[] {
    return Object.keys(this.counts)
      .flatMap(kind => this.entries.page(kind, 0, Infinity))
      .map(({ id: _, ...entry }) => entry)
      .sort((one, other) => one.at - other.at)
  }
}
