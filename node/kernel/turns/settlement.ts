// What came out of the sandbox, into one batch.

import type { TurnOutcome } from '../../../agents/formats/turn.ts'
import type { Activity } from '../base/activity.ts'
import type { AgentId } from '../persistence/resident.ts'
import { messageWork, type TurnWork } from './agenda.ts'
import { type CommitParts, commit } from './commit.ts'
import { fail } from './failures.ts'
import type { ServiceSession } from './services.ts'
import { blockJourney, noteStall } from './stalls.ts'
import type { Streaks } from './streaks.ts'

export interface SettlementParts extends CommitParts {
  activity: Activity
  streaks: Streaks
}

interface Trip {
  work: TurnWork
  /** How many more messages went along. */
  followers: number
  outcome: TurnOutcome
  session: ServiceSession
}

/** A streak has passed a limit, and it is unknown in which turn. */
class BrokenStreak extends Error {}

export function settle(parts: SettlementParts, id: AgentId, trip: Trip): void {
  try {
    parts.store.atomically(() => settleLast(parts, id, settleQuiet(parts, id, trip), trip))
  } catch (error) {
    if (!(error instanceof BrokenStreak)) throw error
    parts.streaks.takeSingly(id, trip.followers + 1)
  }
}

/** Returns the work of the turn that came after the quiet ones. */
function settleQuiet(
  parts: SettlementParts,
  id: AgentId,
  { work, followers, outcome }: Trip,
): TurnWork {
  if (followers > 0 && !outcome.ok && !outcome.streak) throw new BrokenStreak()
  const { turns = 0, state } = outcome.streak ?? {}
  if (state === undefined) return work
  parts.inboxes.drop(id, turns)
  count(parts, id, turns)
  const quiet: TurnOutcome = { ok: true, state, effects: [], logs: [], handled: true }
  if (commit(parts, id, work.event, quiet)) throw new BrokenStreak()
  parts.activity.turns.ok += turns
  return messageWork(parts, id) as TurnWork
}

function settleLast(
  parts: SettlementParts,
  id: AgentId,
  work: TurnWork,
  { outcome, session }: Trip,
): void {
  work.consume()
  count(parts, id, 1)
  parts.reporter.log(id, outcome.logs)
  const error = outcome.ok ? commit(parts, id, work.event, outcome, session) : outcome.error
  const { event } = work
  if (error) fail(parts, id, event, error)
  if (error && event.kind === 'error') noteStall(parts, id, { event, unhandled: event.error })
  else if (error && event.kind !== 'end' && parts.residents.require(id).isJourney)
    blockJourney(parts, id, error)
  parts.activity.turns[error ? 'failed' : 'ok']++
  const isQuiet = outcome.ok && outcome.effects.length + outcome.logs.length === 0
  parts.streaks.note(id, { turns: (outcome.streak?.turns ?? 0) + 1, isQuiet })
}

function count({ residents, clock }: SettlementParts, id: AgentId, turns: number): void {
  const resident = residents.require(id)
  const { counts } = resident
  const before = residents.expiryOf(resident)
  const expiry = before?.idleMs ? { ...before, at: clock.now() + before.idleMs } : before
  residents.patch(id, {
    counts: { ...counts, turns: counts.turns + turns },
    turnedAt: clock.now(),
    expiry,
  })
}
