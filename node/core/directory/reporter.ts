import { homeOf } from '../../../agents/formats/names.ts'

import type { Position } from '../../../migration/position.ts'
import { callLimits, mailLimits } from '../../limits.ts'
import type { Core } from '../core.ts'
import { reaches } from '../mail/letter.ts'
import { type AgentId, nameOf } from '../persistence/resident.ts'
import { hadOf } from './desks.ts'
import type { Report } from './reports.ts'

/** Keeps the homes of this peer's agents informed. */
export class Reporter {
  constructor(private readonly core: Core) {}

  /** Through the agent's own outbox, so that reports keep their order and never expire. */
  report(id: AgentId, report: Report): void {
    this.core.post.enqueue(id, dockOf(nameOf(id)), { report })
  }

  /** How many of the agent's reports its home has yet to confirm. */
  backlog(id: AgentId): number {
    return this.core.outboxes.length(id, dockOf(nameOf(id)))
  }

  isKeepingUp(id: AgentId): boolean {
    const [oldest] = this.core.outboxes.batch(id, dockOf(nameOf(id)), 1)
    return !oldest || this.core.clock.now() - oldest.sentAt < callLimits.timeoutMs
  }

  /** Lines are dropped and counted while the home is far behind: logging never slows an agent. */
  log(id: AgentId, lines: string[], level: 'info' | 'error' = 'info'): void {
    if (lines.length === 0) return
    const { residents, members, clock } = this.core
    const { counts } = residents.require(id)
    const dropped = counts.droppedLogLines
    if (
      reaches(this.core.outboxes.load(id, dockOf(nameOf(id))), mailLimits.reportsBeforeDroppingLogs)
    ) {
      residents.patch(id, { counts: { ...counts, droppedLogLines: dropped + lines.length } })
      return
    }
    if (dropped > 0) residents.patch(id, { counts: { ...counts, droppedLogLines: 0 } })
    const gap = dropped > 0 ? [`(${dropped} lines were dropped while the home was behind)`] : []
    const all = [...gap, ...lines]
    // Lines of the greatest length fill a frame in about 200.
    for (let start = 0; start < all.length; start += 100) {
      const part = all.slice(start, start + 100)
      this.report(id, { kind: 'log', lines: part, level, peer: members.self.name, at: clock.now() })
    }
  }

  /** In the peer's own name, since the agent may be gone before the home confirms it. */
  moved(name: string, position: Position): void {
    const report: Report = { kind: 'moved', name, position }
    const expiresAt = this.core.clock.now() + mailLimits.expiryMs
    this.core.post.enqueueFromHad(
      dockOf(name),
      { report, expiresAt },
      mailLimits.positionReportDelayMs,
    )
  }
}

const dockOf = (name: string): string => hadOf(homeOf(name))
