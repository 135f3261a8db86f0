import { homeOf } from '../../../agents/formats/names.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import type { Position } from '../../../migration/position.ts'
import { callLimits, mailLimits, retentionLimits } from '../../limits.ts'
import type { Members } from '../../network/membership/members.ts'
import type { PeerClock } from '../base/peer-clock.ts'
import { hadOf } from '../persistence/desks.ts'
import { type AgentId, nameOf } from '../persistence/resident.ts'
import type { Residents } from '../persistence/residents.ts'
import { reaches, sizeOf } from './letter.ts'
import type { Outboxes } from './outboxes.ts'
import type { Post } from './post.ts'
import type { Report } from './reports.ts'

export interface ReporterParts {
  clock: PeerClock
  members: Members
  residents: Residents
  dock: { noteMove(name: string, position: Position): void }
  outboxes: Outboxes
  post: Post
}

type Level = 'info' | 'error'

/** Keeps the homes of this peer's agents informed. */
export class Reporter {
  constructor(private readonly parts: ReporterParts) {}

  /** Through the agent's own outbox, so that reports keep their order and never expire. */
  report(id: AgentId, report: Report): void {
    this.parts.post.enqueue(id, dockOf(nameOf(id)), { report })
  }

  /** For what has gone wrong and would else go unseen. It also goes into the log of `agent`. */
  tellOwner(id: AgentId, text: string, agent = nameOf(id)): void {
    this.report(id, noticeOf(agent, text))
  }

  /** The same in the peer's own name, for an agent that has ended, and need not have been here. */
  tellOwnerOf(agent: string, text: string): void {
    const expiresAt = this.parts.clock.now() + mailLimits.longestExpiryMs
    this.parts.post.enqueueFromHad(dockOf(agent), { report: noticeOf(agent, text), expiresAt })
  }

  /** How many of the agent's reports its home has yet to confirm. */
  backlog(id: AgentId): number {
    return this.parts.outboxes.length(id, dockOf(nameOf(id)))
  }

  isKeepingUp(id: AgentId): boolean {
    const [oldest] = this.parts.outboxes.batch(id, dockOf(nameOf(id)), 1)
    return !oldest || Math.abs(this.parts.clock.date() - oldest.sentAt) < callLimits.timeoutMs
  }

  /** Lines are dropped and counted while the home is far behind: logging never slows an agent. */
  log(id: AgentId, lines: string[], level: Level = 'info'): void {
    if (lines.length === 0) return
    const { residents } = this.parts
    const { counts, lateLogs } = residents.require(id)
    if (this.isBehind(id)) {
      const { letters = 0, bytes = 0 } = lateLogs ?? {}
      const late = { letters: letters + 1, bytes: bytes + sizeOf(lines) }
      if (reaches(late, mailLimits.lateLogs)) {
        const droppedLogLines = counts.droppedLogLines + lines.length
        residents.patch(id, { counts: { ...counts, droppedLogLines } })
        return
      }
      residents.patch(id, { lateLogs: late })
    } else if (lateLogs) residents.patch(id, { lateLogs: undefined })
    this.tellOfGap(id)
    this.sendLines(id, lines, level)
  }

  /** Says how many lines were dropped, since no later line may come to say it. */
  tellOfGap(id: AgentId): void {
    const { residents } = this.parts
    const { counts } = residents.require(id)
    if (counts.droppedLogLines === 0) return
    residents.patch(id, { counts: { ...counts, droppedLogLines: 0 } })
    const line = `(${counts.droppedLogLines} lines were dropped while the home was behind)`
    this.sendLines(id, [line], 'info')
  }

  isBehind(id: AgentId): boolean {
    const waiting = this.parts.outboxes.load(id, dockOf(nameOf(id)))
    return reaches(waiting, mailLimits.reportsBeforeDroppingLogs)
  }

  /** A home that was one side of the hop needs no letter about it. */
  hopped(name: string, position: Position, otherSide: PublicKey): void {
    const { members, dock } = this.parts
    const home = members.named(homeOf(name))?.key
    if (home === members.self.key) dock.noteMove(name, position)
    else if (home !== otherSide) this.moved(name, position)
  }

  /** In the peer's own name, since the agent may be gone before the home confirms it. */
  moved(name: string, position: Position): void {
    const report: Report = { kind: 'moved', name, position }
    const expiresAt = this.parts.clock.now() + mailLimits.expiryMs
    this.parts.post.enqueueFromHad(
      dockOf(name),
      { report, expiresAt },
      mailLimits.positionReportDelayMs,
    )
  }

  private sendLines(id: AgentId, lines: string[], level: Level): void {
    const { members, clock } = this.parts
    // Lines of the greatest length fill a frame in about 200.
    for (let start = 0; start < lines.length; start += 100) {
      const part = lines.slice(start, start + 100)
      this.report(id, {
        kind: 'log',
        lines: part,
        level,
        peer: members.self.name,
        at: clock.date(),
      })
    }
  }
}

function noticeOf(agent: string, text: string): Report {
  return { kind: 'notice', agent, text: text.slice(0, retentionLimits.noticeChars) }
}

const dockOf = (name: string): string => hadOf(homeOf(name))
