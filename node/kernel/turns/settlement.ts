// What came out of the sandbox, into one batch.
import type { TurnOutcome } from '../../../agents/formats/turn.ts'
import type { Kernel } from '../kernel.ts'
import type { AgentId } from '../persistence/resident.ts'
import { messageWork, type TurnWork } from './agenda.ts'
import { commit } from './commit.ts'
import { fail } from './failures.ts'
import type { ServiceSession } from './services.ts'

interface Trip {
  work: TurnWork
  /** How many more messages went along. */
  followers: number
  outcome: TurnOutcome
  session: ServiceSession
}

/** A streak has passed a limit, and it is unknown in which turn. */
class BrokenStreak extends Error {}

export function settle(core: Kernel, id: AgentId, trip: Trip): void {
  try {
    core.store.atomically(() => settleLast(core, id, settleQuiet(core, id, trip), trip))
  } catch (error) {
    if (!(error instanceof BrokenStreak)) throw error
    core.streaks.takeSingly(id, trip.followers + 1)
  }
}

/** Returns the work of the turn that came after the quiet ones. */
function settleQuiet(core: Kernel, id: AgentId, { work, followers, outcome }: Trip): TurnWork {
  if (followers > 0 && !outcome.ok && !outcome.streak) throw new BrokenStreak()
  const { turns = 0, state } = outcome.streak ?? {}
  if (state === undefined) return work
  core.inboxes.drop(id, turns)
  count(core, id, turns)
  const quiet: TurnOutcome = { ok: true, state, effects: [], logs: [], handled: true }
  if (commit(core, id, work.event, quiet)) throw new BrokenStreak()
  core.activity.turns.ok += turns
  return messageWork(core, id) as TurnWork
}

function settleLast(core: Kernel, id: AgentId, work: TurnWork, { outcome, session }: Trip): void {
  work.consume()
  count(core, id, 1)
  core.reporter.log(id, outcome.logs)
  const error = outcome.ok ? commit(core, id, work.event, outcome, session) : outcome.error
  if (error) fail(core, id, work.event, error)
  core.activity.turns[error ? 'failed' : 'ok']++
  const isQuiet = outcome.ok && outcome.effects.length + outcome.logs.length === 0
  core.streaks.note(id, { turns: (outcome.streak?.turns ?? 0) + 1, isQuiet })
}

function count({ residents }: Kernel, id: AgentId, turns: number): void {
  const { counts } = residents.require(id)
  residents.patch(id, { counts: { ...counts, turns: counts.turns + turns } })
}
