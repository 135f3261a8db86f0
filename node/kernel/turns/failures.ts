// What the host does for an agent whose turn failed, or that has no hook for the event.
import { headlineOf, reasonLines } from '../../../agents/formats/error-record.ts'
import { encode } from '../../../agents/formats/state-codec.ts'
import type { Effect, TurnError, TurnOutcome } from '../../../agents/formats/turn.ts'
import type { Clock } from '../../platform/clock.ts'
import type { Backlog, Cause, StoredEvent } from '../lifecycle/backlog.ts'
import type { Lifecycle } from '../lifecycle/lifecycle.ts'
import type { Timers } from '../lifecycle/timers.ts'
import type { Conversations } from '../mail/conversations.ts'
import type { Inboxes } from '../mail/inboxes.ts'
import type { Received } from '../mail/letter.ts'
import type { Post } from '../mail/post.ts'
import { answerTo } from '../mail/post.ts'
import type { Reporter } from '../mail/reporter.ts'
import { isHad } from '../persistence/desks.ts'
import { type AgentId, nameOf } from '../persistence/resident.ts'
import type { Residents } from '../persistence/residents.ts'

export interface FailuresParts {
  clock: Clock
  onFailedTurn: ((agent: string, event: StoredEvent, error: TurnError) => void) | undefined
  residents: Residents
  reporter: Reporter
  inboxes: Inboxes
  conversations: Conversations
  post: Post
  timers: Timers
  backlog: Backlog
  lifecycle: Lifecycle
}

export function followUp(
  parts: FailuresParts,
  id: AgentId,
  event: StoredEvent,
  { handled, effects }: TurnOutcome & { ok: true },
): void {
  if (event.kind === 'error') {
    tellAsker(parts, id, event.event, event.error, effects)
    setFailure(parts, id, handled ? undefined : describe(event.error))
  } else if (event.kind === 'moveFailed' && !handled) {
    const failure = `${nameOf(id)} could not move to ${event.peer}: ${event.reason} Define onMoveFailed to carry on.`
    parts.reporter.log(id, [failure], 'error')
    setFailure(parts, id, failure)
  } else if (event.kind === 'message' && !handled) {
    const { message } = event
    if (message.performative === 'failure')
      parts.reporter.log(id, [`Unread failure: ${message.content}`], 'error')
    else answer(parts, id, message, 'not-understood', `${nameOf(id)} has no onMessage method.`)
  } else {
    if (event.kind === 'moveFailed') parts.lifecycle.tell(id, { kind: 'moveFailureHeard' })
    setFailure(parts, id, undefined)
  }
}

/** A scheduled run that nothing will wake has failed, so that it does not hold up the later ones. */
export function failIfStalled(
  parts: FailuresParts,
  id: AgentId,
  { isDeaf }: { isDeaf?: boolean },
): void {
  const { residents, backlog, timers, conversations, inboxes } = parts
  const { isScheduled, failing, goal, jobs } = residents.require(id)
  if (!isScheduled || failing || goal || timers.nextDueAt(id) !== undefined) return
  const waits = jobs.length + backlog.urgent.length(id) + conversations.table.count(id)
  if (waits + inboxes.load(id).letters > 0) return
  const failed = backlog.setAside.at(id, backlog.setAside.length(id) - 1)
  if (failed) setFailure(parts, id, describe(failed.error))
  else if (isDeaf)
    setFailure(parts, id, `${nameOf(id)} has nothing left to wait for, and did not call finish.`)
}

export function fail(
  parts: FailuresParts,
  id: AgentId,
  event: StoredEvent,
  error: TurnError,
): void {
  const { reporter, backlog, post, clock } = parts
  reporter.log(id, [describe(error)], 'error')
  parts.onFailedTurn?.(nameOf(id), event, error)
  if (event.kind === 'end') {
    parts.lifecycle.tell(id, { kind: 'finished', outcome: { error: endingOf(id, event.reason) } })
  } else if (event.kind === 'error') {
    // A failed onError is not heard again: that would be the crash loop.
    tellAsker(parts, id, event.event, event.error, [])
    setFailure(parts, id, describe(event.error))
  } else {
    // A retry runs the hook again, which alone decides what follows the move.
    if (event.kind === 'moveFailed') parts.lifecycle.tell(id, { kind: 'moveFailureHeard' })
    if (event.kind === 'message') parts.conversations.turnFailed(id, event.message)
    backlog.urgent.push(id, { kind: 'error', error, event })
    for (const dropped of backlog.putAside(id, { event, error, failedAt: clock.now() })) {
      const reason = `${nameOf(id)} has too many failed events, and dropped the oldest (${dropped.event.kind}).`
      reporter.log(id, [reason], 'error')
      if (dropped.event.kind !== 'message') continue
      post.bounce(dropped.event.message, { reason, receiver: nameOf(id), arrived: 'yes' })
    }
  }
}

/** Whoever waits for an answer hears of the failure, unless `onError` has answered them. */
function tellAsker(
  parts: FailuresParts,
  id: AgentId,
  cause: Cause,
  error: TurnError,
  effects: Effect[],
): void {
  if (cause.kind !== 'message') return
  const { message } = cause
  if (
    effects.some(effect => effect.kind === 'send' && effect.draft.inReplyTo === message.replyWith)
  )
    return
  answer(parts, id, message, 'failure', `${nameOf(id)} failed: ${error.message}`)
}

function answer(
  parts: FailuresParts,
  id: AgentId,
  message: Received,
  performative: string,
  reason: string,
): void {
  if (message.replyWith === undefined || isHad(message.sender)) return
  if (message.performative === 'sorry') return
  const content = encode({ reason, receiver: nameOf(id), arrived: 'yes' })
  parts.post.send(id, [message.replyTo ?? message.sender], {
    ...answerTo(message),
    performative,
    content,
  })
}

function setFailure(parts: FailuresParts, id: AgentId, error: string | undefined): void {
  parts.lifecycle.tell(id, error === undefined ? { kind: 'succeeded' } : { kind: 'failed', error })
}

export function endingOf(id: AgentId, reason: 'killed' | 'expired'): string {
  return `${nameOf(id)} ${reason === 'killed' ? 'was killed' : 'expired'}.`
}

export function describe(error: TurnError): string {
  const { stack } = error
  const frames = stack === '' ? [] : stack.split('\n').map(frame => `    ${frame}`)
  return [headlineOf(error), ...frames, ...reasonLines(error)].join('\n')
}
