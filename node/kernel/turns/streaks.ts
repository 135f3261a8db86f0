// A quiet turn reads a message and changes only the state. A streak of them needs nothing from the
// host in between, so it shares one trip to the sandbox and one commit.
import { mailLimits } from '../../limits.ts'
import type { StoredEvent } from '../lifecycle/backlog.ts'
import type { Inboxes } from '../mail/inboxes.ts'
import { type Received, sizeOf } from '../mail/letter.ts'
import { type AgentId, idOf, type Resident } from '../persistence/resident.ts'

export interface StreaksParts {
  inboxes: Inboxes
}

/** Guesses how much waiting mail is worth taking along, from how many quiet turns came last. */
export class Streaks {
  /** Only for agents with mail waiting. Below zero, it counts turns that must be taken singly. */
  private readonly lengths = new Map<AgentId, number>()

  constructor(private readonly parts: StreaksParts) {}

  /** The messages behind the event's own. */
  followersOf(resident: Resident, event: StoredEvent): Received[] {
    const id = idOf(resident)
    const most = Math.min(this.lengths.get(id) ?? 0, mailLimits.streak.letters)
    // A built-in agent's turns have different payers, and a `go` yields only to so much mail.
    if (most <= 0 || event.kind !== 'message' || resident.stationary || resident.goal) return []
    if (resident.isJourney) return []
    const messages: Received[] = []
    let bytes = 0
    for (const message of this.parts.inboxes.waiting(id)) {
      bytes += sizeOf(message)
      if (!standsAlone(message) || bytes > mailLimits.streak.bytes) break
      if (messages.push(message) > most) break
    }
    return messages.slice(1)
  }

  note(id: AgentId, { turns, isQuiet }: { turns: number; isQuiet: boolean }): void {
    const before = this.lengths.get(id) ?? 0
    // Only the last streak counts: slow turns run out of time, and leave the rest of their mail unread.
    const next = isQuiet ? 2 * turns : 0
    const length = before < 0 ? before + turns : next
    if (length === 0 || this.parts.inboxes.load(id).letters === 0) this.forget(id)
    else this.lengths.set(id, length)
  }

  /** One of these turns failed, and only taking each by itself shows which. */
  takeSingly(id: AgentId, turns: number): void {
    this.lengths.set(id, -turns)
  }

  forget(id: AgentId): void {
    this.lengths.delete(id)
  }
}

/** It belongs to no conversation, whose record would have to go along. */
function standsAlone({ conversationId, inReplyTo }: Received): boolean {
  return conversationId === undefined && inReplyTo === undefined
}
