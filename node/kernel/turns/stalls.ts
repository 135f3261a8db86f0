// An agent that nothing will wake would keep its owner, its parent or its schedule waiting for ever.
import type { TurnError } from '../../../agents/formats/turn.ts'
import type { StoredEvent } from '../lifecycle/backlog.ts'
import { endingBy } from '../mail/child-ends.ts'
import type { AgentId } from '../persistence/resident.ts'
import { type AgendaParts, hasPending } from './agenda.ts'
import { describe } from './failures.ts'

interface Aftermath {
  event: StoredEvent
  /** The error that the turn has left unhandled. */
  unhandled?: TurnError | undefined
  isDeaf?: boolean | undefined
}

/** For the end of a turn. */
export function noteStall(parts: AgendaParts, id: AgentId, aftermath: Aftermath): void {
  const { residents, backlog, lifecycle } = parts
  const { event, unhandled, isDeaf } = aftermath
  const resident = residents.require(id)
  const { name, stall, isScheduled, isAwaited, stationary } = resident
  const needsWork = isDeaf || isScheduled
  if (stall || stationary || !(unhandled || needsWork)) return
  const cause = event.kind === 'error' ? event.event : event
  // Mail may be waiting for a child whose `start` threw, but it has no state to read that with.
  const neverStarted = isAwaited && unhandled && cause.kind === 'start'
  if (!neverStarted && hasPending(parts, resident)) return

  // An agent that serves mail and trips over one message is still there for the next.
  const isServing = cause.kind === 'message' && cause.method === undefined
  const last = needsWork ? backlog.setAside.at(id, backlog.setAside.span(id).tail - 1) : undefined
  const failure = (isServing ? undefined : unhandled) ?? last?.error
  if (failure) {
    const { stack: _, ...error } = failure
    lifecycle.tell(id, { kind: 'stalled', hasFailed: true, why: describe(failure), error })
  } else if (isDeaf) {
    const why = `${name} is idle, with nothing left to wake it, and did not call finish. What a method returns is ignored: pass the result to this.finish.`
    lifecycle.tell(id, { kind: 'stalled', hasFailed: false, why, error: endingBy('idle', why) })
  }
}

/** What a body throws ends its journey. This is for a replay that strays, or a limit that is passed. */
export function blockJourney({ lifecycle }: AgendaParts, id: AgentId, failure: TurnError): void {
  const { stack: _, ...error } = failure
  const why = `${describe(failure)}\nIt waits where it was. Mend it with \`are upgrade\`, and go on with \`are retry\`.`
  lifecycle.tell(id, { kind: 'stalled', hasFailed: true, why, error })
}
