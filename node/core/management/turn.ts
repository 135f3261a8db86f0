// One turn: into the sandbox, and what comes out into one batch.

import { encode } from '../../../agents/formats/state-codec.ts'
import type {
  Effect,
  TurnError,
  TurnEvent,
  TurnInput,
  TurnOutcome,
} from '../../../agents/formats/turn.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import { AreError } from '../../errors.ts'
import { agentLimits } from '../../limits.ts'
import type { Core } from '../core.ts'
import { isHad } from '../directory/desks.ts'
import type { Received } from '../mail/letter.ts'
import { answerTo } from '../mail/post.ts'
import { type AgentId, idOf, isFrozen, nameOf, type Resident } from '../persistence/resident.ts'
import { levelOf } from '../security/access.ts'
import type { Holdings } from '../security/credits.ts'
import { verifyStored } from '../security/verification.ts'
import type { TurnWork } from './agenda.ts'
import type { Cause, StoredEvent } from './backlog.ts'
import { applyEffects } from './effects.ts'
import { end } from './ending.ts'
import { ServiceSession } from './services.ts'

type Success = TurnOutcome & { ok: true }

export async function runTurn(core: Core, before: Resident, work: TurnWork): Promise<void> {
  const id = idOf(before)
  const isStillOurs = (): boolean => {
    const now = core.tasks.stopped ? undefined : core.residents.get(id)
    return now?.epoch === before.epoch && now.hop === before.hop && !now.ended && !isFrozen(now)
  }
  if (!isStillOurs()) return
  const session = new ServiceSession(core, before)
  let busyMs = 0
  let mustRerun = false
  const outcome =
    damageTo(core, before, work.event) ??
    (await core.sandbox.run({
      codeKey: before.bundle,
      loadCode: () => core.bundles.code(before.bundle),
      input: inputOf(core, before, work.event),
      callService: (service, method, args) => session.call(service, method, args),
      onTime: (ms, wasStalled) => {
        busyMs = ms
        mustRerun = wasStalled
      },
    }))
  if (!isStillOurs()) return

  const committingAt = core.clock.now()
  core.store.atomically(() => {
    if (mustRerun) return
    work.consume()
    const { counts } = core.residents.require(id)
    core.residents.patch(id, { counts: { ...counts, turns: counts.turns + 1 } })
    core.reporter.log(id, outcome.logs)
    const error = outcome.ok ? commit(core, id, work.event, outcome, session) : outcome.error
    if (error) fail(core, id, work.event, error)
  })
  // Storing a turn's effects takes the host's time too, even if they are then refused.
  const cpu =
    (busyMs + Math.max(0, core.clock.now() - committingAt)) * core.policy.credits.prices.cpuMs
  core.credits.charge(payerOf(before, work.event), { cpu, services: session.cost })
}

function damageTo(core: Core, resident: Resident, event: StoredEvent): TurnOutcome | undefined {
  try {
    verifyStored(resident, core.residents.launches.require(idOf(resident)), event)
    return undefined
  } catch (error) {
    if (!(error instanceof Rejection)) throw error
    const message = `${error.message} Check the disk of ${core.members.self.name}.`
    core.audit.record({ kind: 'tampering', agent: resident.name, reason: message })
    return { ok: false, error: { name: 'Error', message, stack: '' }, logs: [] }
  }
}

/** A peer's built-in agents work at the cost of whoever asks them. */
function payerOf({ stationary, owner }: Resident, event: StoredEvent): PublicKey {
  return stationary && event.kind === 'message' ? event.message.owner : owner
}

function inputOf(core: Core, resident: Resident, event: StoredEvent): TurnInput {
  const { exportName, name, processId, epoch, counts, sealingKey } = resident
  return {
    exportName,
    name,
    processId,
    epoch,
    sealingKey,
    here: core.members.self.name,
    peers: core.members
      .all()
      .map(peer => ({ name: peer.name, reachable: core.calls.canReach(peer.key) })),
    state: core.residents.states.get(idOf(resident)),
    counts: { ids: counts.ids, children: counts.children, turns: counts.turns },
    now: core.clock.now(),
    event: withLevel(core, event),
    conversation:
      event.kind === 'message' && event.method === undefined
        ? core.conversations.of(idOf(resident), event.message)
        : undefined,
  }
}

function withLevel(core: Core, event: StoredEvent): TurnEvent {
  if (event.kind === 'error') return { ...event, event: withLevel(core, event.event) }
  if (event.kind !== 'message') return event
  const { about: _, ...message } = event.message
  return { ...event, message: { ...message, level: levelOf(core, message.owner) } }
}

/** Returns why the host refused the turn's effects, in which case none of them took place. */
function commit(
  core: Core,
  id: AgentId,
  event: StoredEvent,
  outcome: Success,
  session: ServiceSession,
): TurnError | undefined {
  try {
    core.store.atomically(() => {
      const { residents, credits } = core
      const { owner } = residents.require(id)
      const held = credits.statement(owner)
      if (residents.states.get(id) !== outcome.state) {
        residents.putState(id, outcome.state)
        credits.charge(owner, { storage: credits.storagePrice(outcome.state.length) })
      }
      session.commit()
      const finished = applyEffects(core, id, event, outcome.effects)
      followUp(core, id, event, outcome)
      if (event.kind === 'end') end(core, id, { error: endingOf(id, event.reason) })
      else if (finished) end(core, id, finished)
      else checkpointIfDue(core, id, outcome.effects)
      checkGrowth(core, id, held)
    })
    return undefined
  } catch (error) {
    if (!(error instanceof AreError)) throw error
    return { name: 'Error', message: error.message, stack: '' }
  }
}

/** An owner who is past a limit can still run the turns that add nothing, and those that finish. */
function checkGrowth({ residents, credits, audit }: Core, id: AgentId, before: Holdings): void {
  const resident = residents.require(id)
  const growth = residents.weigh(resident)
  const { agents, bytes } = credits.statement(resident.owner)
  const hasGrown = agents > before.agents || bytes - (resident.ended ? growth : 0) > before.bytes
  const excess = hasGrown ? credits.excess(resident.owner) : undefined
  if (excess === undefined) return
  const reason = `${resident.name} cannot grow or spawn. ${excess}`
  audit.record({ kind: 'refusal', agent: resident.name, reason })
  throw new AreError('conflict', reason)
}

/** What the host does on behalf of an agent that has no hook for the event. */
function followUp(
  core: Core,
  id: AgentId,
  event: StoredEvent,
  { handled, effects }: Success,
): void {
  if (event.kind === 'error') {
    tellAsker(core, id, event.event, event.error, effects)
    setFailure(core, id, handled ? undefined : describe(event.error))
  } else if (event.kind === 'moveFailed' && !handled) {
    const failure = `${nameOf(id)} could not move to ${event.peer}: ${event.reason} Define onMoveFailed to carry on.`
    core.reporter.log(id, [failure], 'error')
    setFailure(core, id, failure)
  } else if (event.kind === 'message' && !handled) {
    const { message } = event
    if (message.performative === 'failure')
      core.reporter.log(id, [`Unread failure: ${message.content}`], 'error')
    else answer(core, id, message, 'not-understood', `${nameOf(id)} has no onMessage method.`)
  } else {
    if (event.kind === 'moveFailed') core.residents.patch(id, { failedGoal: undefined })
    setFailure(core, id, undefined)
  }
}

function fail(core: Core, id: AgentId, event: StoredEvent, error: TurnError): void {
  const { reporter, backlog, post, clock } = core
  reporter.log(id, [describe(error)], 'error')
  if (event.kind === 'end') {
    end(core, id, { error: endingOf(id, event.reason) })
  } else if (event.kind === 'error') {
    // A failed onError is not heard again: that would be the crash loop.
    tellAsker(core, id, event.event, event.error, [])
    setFailure(core, id, describe(event.error))
  } else {
    // A retry runs the hook again, which alone decides what follows the move.
    if (event.kind === 'moveFailed') core.residents.patch(id, { failedGoal: undefined })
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
  core: Core,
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
  answer(core, id, message, 'failure', `${nameOf(id)} failed: ${error.message}`)
}

function answer(
  core: Core,
  id: AgentId,
  message: Received,
  performative: string,
  reason: string,
): void {
  if (message.replyWith === undefined || isHad(message.sender)) return
  if (message.performative === 'sorry') return
  const content = encode({ reason, receiver: nameOf(id), arrived: 'yes' })
  core.post.send(id, [message.replyTo ?? message.sender], {
    ...answerTo(message),
    performative,
    content,
  })
}

function setFailure(core: Core, id: AgentId, error: string | undefined): void {
  if (error === undefined && !core.residents.require(id).failing) return
  core.residents.patch(id, { failing: error !== undefined })
  core.reporter.report(id, { kind: 'failure', error })
}

function checkpointIfDue(core: Core, id: AgentId, effects: Effect[]): void {
  const { checkpointedAt, stationary } = core.residents.require(id)
  const isDue = Math.abs(core.clock.now() - checkpointedAt) >= agentLimits.checkpointEveryMs
  if (effects.some(effect => effect.kind === 'checkpoint'))
    core.checkpoints.sendHome(id, 'requested')
  // While the home is behind or off, periodic copies would only pile up in the outbox.
  else if (isDue && !stationary && core.reporter.isKeepingUp(id))
    core.checkpoints.sendHome(id, 'periodic')
}

function endingOf(id: AgentId, reason: 'killed' | 'expired'): string {
  return `${nameOf(id)} ${reason === 'killed' ? 'was killed' : 'expired'}.`
}

export function describe({ name, message, stack }: TurnError): string {
  const frames = stack === '' ? [] : stack.split('\n').map(frame => `    ${frame}`)
  return [`${name}: ${message}`, ...frames].join('\n')
}
