import type { Core } from '../core.ts'
import { hashOfOutcome, type Outcome } from '../directory/reports.ts'
import type { AgentId } from '../persistence/resident.ts'
import { extendLog } from '../security/custody.ts'

/** Sends the outcome home and returns unread mail. The record stays until its outbox is empty. */
export function end(core: Core, id: AgentId, outcome: Outcome): void {
  const { residents, inboxes, backlog, post } = core
  const ended = residents.patch(id, {
    ended: true,
    goal: undefined,
    detour: undefined,
    jobs: [],
    stateBytes: 0,
  })
  const { name } = ended
  residents.place(ended, extendLog(core, residents.positionOf(ended), hashOfOutcome(outcome)))
  core.reporter.tellOfGap(id)
  core.reporter.report(id, { kind: 'end', outcome })

  const { urgent, setAside } = backlog.pack(id)
  for (const event of [...setAside.map(failed => failed.event), ...urgent]) {
    // A sender who asked for an answer has heard of the failure already.
    if (event.kind !== 'message' || event.message.replyWith !== undefined) continue
    const reason = `${name} ended, and its turn for the message had failed.`
    post.bounce(event.message, { reason, receiver: name, arrived: 'yes' })
  }
  for (const message of inboxes.pack(id).messages) {
    const reason = `${name} ended before it read the message.`
    post.bounce(message, { reason, receiver: name, arrived: 'no' })
  }
  core.jobs.abort(id)
  for (const part of [inboxes, backlog, core.timers, core.questions]) part.clear(id)
  residents.states.delete(id)
  core.scheduler.poke(id)
}
