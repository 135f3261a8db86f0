// What the host does for an agent whose turn failed, or that has no hook for the event.

import { headlineOf, reasonLines } from '../../../agents/formats/error-record.ts'
import { encode } from '../../../agents/formats/state-codec.ts'
import type { Effect, TurnError, TurnOutcome } from '../../../agents/formats/turn.ts'
import type { PeerClock } from '../base/peer-clock.ts'
import type { Backlog, Cause, StoredEvent } from '../lifecycle/backlog.ts'
import type { LifeEvent } from '../lifecycle/events.ts'
import type { Lifecycle } from '../lifecycle/lifecycle.ts'
import type { Timers } from '../lifecycle/timers.ts'
import { endingBy } from '../mail/child-ends.ts'
import type { Conversations } from '../mail/conversations.ts'
import type { Inboxes } from '../mail/inboxes.ts'
import type { Received } from '../mail/letter.ts'
import type { Post } from '../mail/post.ts'
import { answerTo } from '../mail/post.ts'
import type { Reporter } from '../mail/reporter.ts'
import { unheardFailure } from '../mail/unheard.ts'
import { isHad } from '../persistence/desks.ts'
import { type AgentId, nameOf } from '../persistence/resident.ts'
import type { Residents } from '../persistence/residents.ts'

export interface FailuresParts {
  clock: PeerClock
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

/** Returns the error that the agent has left unhandled, if there is one. */
export function followUp(
  parts: FailuresParts,
  id: AgentId,
  event: StoredEvent,
  { handled, effects }: TurnOutcome & { ok: true },
): TurnError | undefined {
  if (event.kind === 'error') {
    tellAsker(parts, id, event.event, event.error, effects)
    setFailure(parts, id, handled ? undefined : describe(event.error))
    return handled ? undefined : event.error
  }
  if (event.kind === 'moveFailed' && !handled) {
    const message = `${nameOf(id)} could not move to ${event.peer}: ${event.reason} Define onMoveFailed to carry on.`
    parts.reporter.log(id, [message], 'error')
    setFailure(parts, id, message)
    return { ...endingBy('unreachable', message), stack: '' }
  }
  if (event.kind === 'message' && !handled) {
    const { message } = event
    const unheard = unheardFailure(nameOf(id), message)
    if (unheard !== undefined) parts.reporter.tellOwner(id, unheard)
    else answer(parts, id, message, 'not-understood', `${nameOf(id)} has no onMessage method.`)
  } else {
    if (event.kind === 'moveFailed') parts.lifecycle.tell(id, { kind: 'moveFailureHeard' })
    setFailure(parts, id, undefined)
  }
  return undefined
}

export function fail(
  parts: FailuresParts,
  id: AgentId,
  event: StoredEvent,
  error: TurnError,
): void {
  const { reporter } = parts
  reporter.log(id, [describe(error)], 'error')
  parts.onFailedTurn?.(nameOf(id), event, error)
  if (event.kind === 'end') parts.lifecycle.tell(id, endedBy(id, event.reason))
  else if (event.kind === 'error') {
    // A failed onError is not heard again: that would be the crash loop.
    tellAsker(parts, id, event.event, event.error, [])
    setFailure(parts, id, describe(event.error))
  } else setAside(parts, id, event, error)
}

function setAside(parts: FailuresParts, id: AgentId, event: Cause, error: TurnError): void {
  const { reporter, backlog, post, clock } = parts
  const receiver = nameOf(id)
  // A retry runs the hook again, which alone decides what follows the move.
  if (event.kind === 'moveFailed') parts.lifecycle.tell(id, { kind: 'moveFailureHeard' })
  if (event.kind === 'message') parts.conversations.turnFailed(id, event.message)
  const { isJourney } = parts.residents.require(id)
  // A journey has no hook for errors, and takes nothing more until it is retried.
  if (!isJourney) backlog.urgent.push(id, { kind: 'error', error, event })
  // A sender who asked for an answer is told after `onError`, which may give one.
  const isTold = event.kind === 'message' && event.message.replyWith === undefined && !isJourney
  if (isTold) {
    const reason = `${receiver} failed, and has set the message aside: ${error.message}`
    post.bounce(event.message, { reason, receiver, arrived: 'yes' })
  }
  for (const dropped of backlog.putAside(id, { event, error, failedAt: clock.date(), isTold })) {
    const reason = `${receiver} has too many failed events, and dropped the oldest (${dropped.event.kind}).`
    reporter.log(id, [reason], 'error')
    if (dropped.event.kind !== 'message' || dropped.isTold) continue
    post.bounce(dropped.event.message, { reason, receiver, arrived: 'yes' })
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

export function endedBy(id: AgentId, reason: 'killed' | 'expired'): LifeEvent {
  const error = endingOf(id, reason)
  return { kind: 'finished', outcome: { error }, error: endingBy(reason, error) }
}

export function describe(error: TurnError): string {
  const { stack } = error
  const frames = stack === '' ? [] : stack.split('\n').map(frame => `    ${frame}`)
  return [headlineOf(error), ...frames, ...reasonLines(error)].join('\n')
}
