import type { ErrorRecord } from '../../../agents/formats/error-record.ts'
import type { Positions } from '../directory/positions.ts'
import { childEnd, childIn } from '../mail/child-ends.ts'
import type { Conversations } from '../mail/conversations.ts'
import type { Inboxes } from '../mail/inboxes.ts'
import type { Post } from '../mail/post.ts'
import type { Reporter } from '../mail/reporter.ts'
import { hashOfOutcome, type Outcome } from '../mail/reports.ts'
import { unheardFailure } from '../mail/unheard.ts'
import { isHad } from '../persistence/desks.ts'
import { type AgentId, idOf, type Resident } from '../persistence/resident.ts'
import type { Residents } from '../persistence/residents.ts'
import type { CustodyParts } from '../security/custody.ts'
import { extendLog } from '../security/custody.ts'
import type { Backlog, StoredEvent } from './backlog.ts'
import { type TimelineParts, timelineOf } from './timeline.ts'
import type { Timers } from './timers.ts'

export interface EndingParts extends CustodyParts, TimelineParts {
  residents: Residents
  positions: Positions
  reporter: Reporter
  inboxes: Inboxes
  conversations: Conversations
  post: Post
  timers: Timers
  backlog: Backlog
  stepDispatcher: { cancelAll(id: AgentId): void }
}

/** The writes of an end. The record stays until its outbox is empty. */
export function windUp(
  parts: EndingParts,
  ended: Resident,
  outcome: Outcome,
  error?: ErrorRecord,
): void {
  const { residents, positions, inboxes, backlog, post } = parts
  const { name, parent, isAwaited } = ended
  const id = idOf(ended)
  if (ended.journal) {
    parts.reporter.report(id, { kind: 'timeline', timeline: timelineOf(parts, ended) })
    parts.stepDispatcher.cancelAll(id)
    parts.journals.clear(id)
    residents.patch(id, { journal: undefined })
  }
  const position = extendLog(parts, residents.positionOf(ended), hashOfOutcome(outcome))
  residents.place(id, position)
  positions.learn(name, position)
  parts.reporter.tellOfGap(id)
  parts.reporter.report(id, { kind: 'end', outcome })

  const { urgent, setAside } = backlog.pack(id)
  // A sender who asked for an answer hears of a failed turn after its onError, if that has run.
  const untold = urgent.flatMap(event => (event.kind === 'error' ? [event.event] : []))
  const failed = [...setAside.flatMap(({ event, isTold }) => (isTold ? [] : event)), ...urgent]
  for (const event of [
    ...failed.filter(event => !isQuestion(event)),
    ...untold.filter(isQuestion),
  ]) {
    // A journey's answers wait here, and it may have stopped caring for one.
    if (event.kind !== 'message' || (ended.isJourney && event.method !== undefined)) continue
    const reason = `${name} ended, and its turn for the message had failed.`
    post.bounce(event.message, { reason, receiver: name, arrived: 'yes' })
  }
  for (const message of inboxes.pack(id).messages) {
    if (childIn(message.inReplyTo) !== undefined || isHad(message.sender)) {
      const isNews = !parts.conversations.isSpent(id, message)
      const text = isNews ? unheardFailure(name, message) : undefined
      if (text !== undefined) parts.reporter.tellOwner(id, text)
      continue
    }
    const reason = `${name} ended before it read the message.`
    post.bounce(message, { reason, receiver: name, arrived: 'no' })
  }
  for (const part of [inboxes, backlog, parts.timers]) part.clear(id)
  parts.conversations.abandon(id)
  residents.states.delete(id)
  // It has no expiry, since the parent waits without a deadline.
  if (parent !== undefined && isAwaited)
    post.enqueue(id, parent, { message: childEnd(parent, name, outcome, error) })
}

function isQuestion(event: StoredEvent): boolean {
  return event.kind === 'message' && event.message.replyWith !== undefined
}
