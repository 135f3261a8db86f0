import { homeOf } from '../../../agents/formats/names.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { agentLimits } from '../../limits.ts'
import type { Members } from '../../network/membership/members.ts'
import type { Calls } from '../base/calls.ts'
import { type AgentId, idOf, isFrozen, type Resident } from '../persistence/resident.ts'
import { type CheckpointingParts, sendCheckpoint } from './checkpointing.ts'
import { storedBytes } from './weight.ts'

export interface LatestCopiesParts extends CheckpointingParts {
  calls: Calls
  scheduler: { wake(id: AgentId): void }
}

/** It is away, and has taken turns of which its home has no copy. */
export function isAheadOfHome(
  members: Members,
  { name, counts, copied, ended }: Resident,
): boolean {
  return !ended && counts.turns > (copied?.turns ?? 0) && homeOf(name) !== members.self.name
}

/** Keeps each home's copy of its agents recent, so that the loss of this peer loses seconds. */
export class LatestCopies {
  /** By their homes. A copy that waited in an outbox would go stale, and weigh on every hop. */
  private readonly waiting = new Map<PublicKey, Set<AgentId>>()

  constructor(private readonly parts: LatestCopiesParts) {}

  /** For an agent that is between turns. Returns when to look again, if a copy is not yet due. */
  whileResting(id: AgentId): number | undefined {
    const { residents, reporter, clock } = this.parts
    const resident = residents.get(id)
    if (!resident || isFrozen(resident) || !isAheadOfHome(this.parts.members, resident))
      return undefined
    const now = clock.now()
    const waitMs = Math.max(
      agentLimits.latestCopy.restMs - Math.abs(now - (resident.turnedAt ?? 0)),
      this.pauseLeftMs(resident, 1),
    )
    if (waitMs > 0) return now + waitMs
    // The courier wakes the agent once its home has confirmed the earlier reports.
    if (this.mayGo(resident) && reporter.backlog(id) === 0) sendCheckpoint(this.parts, id, 'latest')
    return undefined
  }

  /** For the end of a turn, since an agent may never rest. */
  afterTurn(resident: Resident): void {
    const { members, reporter } = this.parts
    const id = idOf(resident)
    if (!isAheadOfHome(members, resident)) return
    if (this.pauseLeftMs(resident, agentLimits.latestCopy.busyFactor) > 0) return
    if (this.mayGo(resident) && reporter.isKeepingUp(id)) sendCheckpoint(this.parts, id, 'latest')
  }

  linkUp(home: PublicKey): void {
    for (const id of this.waiting.get(home) ?? []) this.parts.scheduler.wake(id)
    this.waiting.delete(home)
  }

  forget(id: AgentId): void {
    for (const ids of this.waiting.values()) ids.delete(id)
  }

  private mayGo(resident: Resident): boolean {
    const home = this.parts.members.named(homeOf(resident.name))?.key
    if (home === undefined) return false
    if (this.parts.calls.canReach(home)) return true
    this.waiting.set(home, (this.waiting.get(home) ?? new Set()).add(idOf(resident)))
    return false
  }

  /** The last copy may have been dated by another peer's clock, so only the distance counts. */
  private pauseLeftMs(resident: Resident, factor: number): number {
    const { pauseMs, bytesPerMs } = agentLimits.latestCopy
    const sinceMs = Math.abs(this.parts.clock.now() - (resident.copied?.at ?? 0))
    return Math.ceil(factor * (pauseMs + storedBytes(this.parts, resident) / bytesPerMs)) - sinceMs
  }
}
