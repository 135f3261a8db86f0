import type { Kernel } from '../kernel.ts'
import { hashOfOutcome, type Outcome } from '../mail/reports.ts'
import type { AgentId } from '../persistence/resident.ts'
import { extendLog } from '../security/custody.ts'
import type { StoredEvent } from './backlog.ts'

/** Sends the outcome home and returns unread mail. The record stays until its outbox is empty. */
export function end(core: Kernel, id: AgentId, outcome: Outcome): void {
  const { residents, inboxes, backlog, post } = core
  const ended = residents.patch(id, {
    ended: true,
    goal: undefined,
    detour: undefined,
    jobs: [],
    stateBytes: 0,
    conversationBytes: undefined,
  })
  const { name } = ended
  residents.place(ended, extendLog(core, residents.positionOf(ended), hashOfOutcome(outcome)))
  core.reporter.tellOfGap(id)
  core.reporter.report(id, { kind: 'end', outcome })

  const { urgent, setAside } = backlog.pack(id)
  // A sender who asked for an answer hears of a failed turn after its onError, if that has run.
  const untold = urgent.flatMap(event => (event.kind === 'error' ? [event.event] : []))
  const failed = [...setAside.map(({ event }) => event), ...urgent]
  for (const event of [
    ...failed.filter(event => !isQuestion(event)),
    ...untold.filter(isQuestion),
  ]) {
    if (event.kind !== 'message') continue
    const reason = `${name} ended, and its turn for the message had failed.`
    post.bounce(event.message, { reason, receiver: name, arrived: 'yes' })
  }
  for (const message of inboxes.pack(id).messages) {
    const reason = `${name} ended before it read the message.`
    post.bounce(message, { reason, receiver: name, arrived: 'no' })
  }
  core.jobs.abort(id)
  for (const part of [inboxes, backlog, core.timers]) part.clear(id)
  core.conversations.abandon(id)
  residents.states.delete(id)
  core.scheduler.wake(id)
}

function isQuestion(event: StoredEvent): boolean {
  return event.kind === 'message' && event.message.replyWith !== undefined
}
