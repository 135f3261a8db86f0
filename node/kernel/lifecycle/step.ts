// The life of one copy of an agent at one peer. There is no I/O here and no clock: `lifecycle.ts`
// stores the record and the writes, and carries out the actions once those have been committed.
import type { ErrorRecord } from '../../../agents/formats/error-record.ts'
import { isNewer, type Position } from '../../../migration/position.ts'
import { moveLimits, retentionLimits } from '../../limits.ts'
import { endingBy } from '../mail/child-ends.ts'
import type { Outcome } from '../mail/reports.ts'
import { isUnstartedChild, type Resident, type Transfer } from '../persistence/resident.ts'
import type { Action, LifeEvent, LifeStep, Write } from './events.ts'
import { inPhase, type Phase, phaseOf } from './phase.ts'

const wake: Action = { kind: 'wake' }
const startWork: Action[] = [{ kind: 'startMail' }, { kind: 'startJobs' }, wake]
const stopWork: Action[] = [{ kind: 'stopMail' }, { kind: 'abortJobs' }]

/** Throws if the event cannot happen in the agent's phase, which is a fault of whoever told it. */
export function step(agent: Resident, event: LifeEvent): LifeStep {
  const phase = phaseOf(agent)
  const next = inItsPhase(agent, phase, event) ?? inAnyPhase(agent, event)
  if (next) return next
  throw new Error(`${agent.name} is ${phase.kind}, and cannot take the event ${event.kind}`)
}

function inItsPhase(agent: Resident, phase: Phase, event: LifeEvent): LifeStep | undefined {
  switch (phase.kind) {
    case 'active':
      return whileActive(agent, event)
    case 'leaving':
      return whileLeaving(agent, phase.transfer, event)
    case 'held':
      return whileHeld(agent, phase.since, event)
    case 'ended':
      return afterEnd(agent, event)
  }
}

function whileActive(agent: Resident, event: LifeEvent): LifeStep | undefined {
  switch (event.kind) {
    case 'admitted': {
      const { position, isThere } = event
      const arrived = isThere ? { ...agent, detour: undefined } : agent
      const isBack = agent.isEvacuated && position.peer === agent.postedTo
      return stay(
        isBack ? { ...arrived, isEvacuated: undefined } : arrived,
        [{ kind: 'place', position }],
        [{ kind: 'announce' }, ...startWork],
      )
    }
    case 'loaded':
      return stay(agent, [], startWork)
    case 'suspended':
    case 'resumed':
      return stay({ ...agent, suspended: event.kind === 'suspended' }, [], [wake])
    case 'killed':
      // Its `onEnd` runs first, in a turn that leads to `finished`.
      return stay({ ...agent, ending: agent.ending ?? 'killed' }, [], [wake])
    case 'moveOrdered':
      return stay({ ...agent, detour: event.peer, isEvacuated: event.returns }, [], [wake])
    case 'released':
      return stay({ ...agent, isEvacuated: undefined }, [], [{ kind: 'forgetDeparture' }, wake])
    case 'trusted':
      return stay({ ...agent, visited: [] })
    case 'retried':
      return stay(
        { ...agent, goal: agent.goal ?? agent.failedGoal, failedGoal: undefined },
        [],
        [wake],
      )
    case 'discarded':
    case 'moveFailureHeard':
      return stay({ ...agent, failedGoal: undefined })
    case 'goalSet': {
      const going = { ...agent, goal: event.goal, owed: event.owed, failedGoal: undefined }
      return stay(going, [], [{ kind: 'forgetDeparture' }])
    }
    case 'goalReached':
      return stay({ ...agent, goal: undefined, owed: undefined })
    case 'failed':
      return tellHealth(agent, event.error)
    case 'succeeded':
      return agent.failing ? tellHealth(agent, undefined) : stay(agent)
    case 'finished':
      return end(agent, event.outcome, event.error)
    case 'stalled':
      return stall(agent, event)
    case 'offered':
      return freeze(agent, { kind: 'leaving', transfer: event.transfer })
    case 'moveFailed':
      return giveUpMove(agent, event.reason)
    case 'placementRefused': {
      const refusal = event.reason.slice(0, moveLimits.refusalChars)
      const line = `${agent.name} has not started: ${event.reason}`
      const writes = refusal === agent.refusal ? [] : [logError(line)]
      return stay({ ...agent, refusal }, writes, [wake])
    }
    case 'doubted':
      return hold(agent, event)
    default:
      return undefined
  }
}

function whileLeaving(agent: Resident, transfer: Transfer, event: LifeEvent): LifeStep | undefined {
  switch (event.kind) {
    case 'loaded':
      // The transfer is taken up from its own stored record, before any agent runs.
      return stay(agent, [], [wake])
    case 'handedOver':
      return remove(agent)
    case 'takenBack':
      return closing(transfer, 'stayed', thaw(agent))
    case 'doubted':
      return closing(transfer, 'stayed', hold(agent, event))
    case 'epochGranted':
      return closing(transfer, 'stayed', recover(agent, event.position, event.here))
    default:
      return undefined
  }
}

function whileHeld(agent: Resident, since: number, event: LifeEvent): LifeStep | undefined {
  switch (event.kind) {
    case 'loaded':
      return stay(agent, [], [{ kind: 'inquire' }, wake])
    case 'doubted':
      return hold(agent, { ...event, since: Math.min(since, event.since) })
    case 'epochGranted':
      return recover(agent, event.position, event.here)
    case 'positionLearned':
      // A newer copy that was here went down with the old disk, so this one is the best that is left.
      return event.isHere && !event.position.ended ? stay(agent) : undefined
    default:
      return undefined
  }
}

function afterEnd(agent: Resident, event: LifeEvent): LifeStep | undefined {
  switch (event.kind) {
    case 'loaded':
      return stay(agent, [], [{ kind: 'startMail' }, wake])
    case 'drained':
      return remove(agent)
    case 'positionLearned': {
      // It still owes its last mail, unless another copy has gone on, and so it has not ended after all.
      const { born, epoch, hop } = event.position
      const isSameEnd = epoch === agent.epoch && hop <= agent.hop
      return born > agent.born || isSameEnd ? stay(agent) : undefined
    }
    default:
      return undefined
  }
}

function inAnyPhase(agent: Resident, event: LifeEvent): LifeStep | undefined {
  switch (event.kind) {
    case 'positionLearned':
      return yieldTo(agent, event.position)
    case 'replaced':
      return discard(agent)
    case 'disowned':
      return remove(agent)
    case 'placementRetried':
      // The refusal does not travel, so it may change while the agent is frozen.
      return stay({ ...agent, refusal: undefined }, [], [{ kind: 'forgetDeparture' }, wake])
    default:
      return undefined
  }
}

function stay(agent: Resident, writes: Write[] = [], actions: Action[] = []): LifeStep {
  return { agent, writes, actions }
}

/** Confirmed mail and finished jobs would change what travels, so both stop. */
function freeze(agent: Resident, phase: Phase, actions: Action[] = []): LifeStep {
  return stay(inPhase(agent, phase), [], [...stopWork, ...actions])
}

function hold(agent: Resident, { since, hasRun }: LifeEvent & { kind: 'doubted' }): LifeStep {
  return freeze(hasRun ? { ...agent, ranInDoubt: true } : agent, { kind: 'held', since }, [
    { kind: 'forgetDeparture' },
    { kind: 'inquire' },
  ])
}

function thaw(agent: Resident, writes: Write[] = []): LifeStep {
  return stay(inPhase(agent, { kind: 'active' }), writes, [{ kind: 'announce' }, ...startWork])
}

/** The home forgets the agent's failure when it grants an epoch, so the record does too, unless it lasts. */
function recover(agent: Resident, position: Position, here: string): LifeStep {
  const line = `Resumed from a copy at ${here}. Turns since that copy may repeat.`
  const { ranInDoubt: _, ...settled } = agent
  return thaw(
    { ...settled, epoch: position.epoch, hop: position.hop, failing: agent.stall !== undefined },
    [
      { kind: 'place', position },
      { kind: 'reportPosition', position },
      { kind: 'log', line, level: 'info' },
      { kind: 'remindHome' },
    ],
  )
}

/** A parent that waits has the error to deal with. Any other agent stays, for `are retry`. */
function stall(
  agent: Resident,
  { hasFailed, why, error }: LifeEvent & { kind: 'stalled' },
): LifeStep {
  if (agent.isAwaited) return end(agent, { error: why }, error)
  const told = tellHealth(agent, why)
  const stalled = {
    ...agent,
    failing: true,
    stall: { hasFailed, why: why.slice(0, retentionLimits.noticeChars) },
  }
  return stay(stalled, hasFailed ? [tellOwner(agent, why), ...told.writes] : told.writes)
}

function tellOwner({ name, parent = name }: Resident, error: string): Write {
  return { kind: 'tellOwner', agent: parent, text: `${name} failed: ${error}` }
}

function end(agent: Resident, outcome: Outcome, error?: ErrorRecord, told: Write[] = []): LifeStep {
  const isUnwatched = agent.isJourney || (agent.parent !== undefined && !agent.isAwaited)
  // An end that the owner ordered, or set a time for, is no failure.
  const isOrdered = error?.code === 'killed' || error?.code === 'expired'
  const lastWords =
    isUnwatched && 'error' in outcome && !isOrdered
      ? [...told, tellOwner(agent, outcome.error)]
      : told
  const emptied = { goal: undefined, detour: undefined, jobs: [], conversationBytes: undefined }
  return stay(
    inPhase({ ...agent, ...emptied, stateBytes: 0 }, { kind: 'ended' }),
    [...lastWords, { kind: 'windUp', outcome, ...(error && { error }) }],
    [{ kind: 'abortJobs' }, { kind: 'forgetDeparture' }, wake],
  )
}

/** The scheduler is woken too, so that it drops the agent's alarm. */
function remove(agent: Resident, actions: Action[] = []): LifeStep {
  const gone: LifeStep = {
    writes: [{ kind: 'erase' }],
    actions: [
      ...stopWork,
      { kind: 'forgetDeparture' },
      { kind: 'forgetStreak' },
      { kind: 'forgetCopy' },
      ...actions,
      wake,
    ],
  }
  return agent.transfer ? closing(agent.transfer, 'left', gone) : gone
}

/** A copy that was frozen when the newer one was made from it has no mail of its own. */
function discard(agent: Resident, actions: Action[] = []): LifeStep {
  const gone = remove(agent, actions)
  const hasOwnMail = phaseOf(agent).kind === 'active' || agent.ranInDoubt
  return hasOwnMail ? { ...gone, writes: [{ kind: 'returnMail' }, ...gone.writes] } : gone
}

function closing(transfer: Transfer, outcome: 'left' | 'stayed', next: LifeStep): LifeStep {
  return {
    agent: next.agent,
    writes: [{ kind: 'closeTransfer', transfer }, ...next.writes],
    actions: [{ kind: 'forgetTransfer', transfer, outcome }, ...next.actions],
  }
}

/** Only the newest copy may run, so this one goes once a newer one is known to have existed. */
function yieldTo(agent: Resident, position: Position): LifeStep {
  const { born, epoch, hop, ended } = agent
  if (!isNewer(position, { ...position, born, epoch, hop, ended })) return stay(agent)
  // News of its arrival may well overtake the verdict on its transfer.
  if (agent.transfer) return remove(agent)
  return discard(agent, [{ kind: 'warn', message: 'Dropped a copy that is out of date' }])
}

/** An ordered move comes before the agent's own, so if there is one, that is what has failed. */
function giveUpMove(agent: Resident, reason: string): LifeStep {
  const { name, parent, detour, goal } = agent
  const actions: Action[] = [{ kind: 'forgetDeparture' }, wake]
  if (detour === undefined) {
    if (!goal) return stay(agent, [], actions)
    const event = { kind: 'moveFailed', peer: goal.peer, reason } as const
    const stopped = { ...agent, goal: undefined, owed: undefined, failedGoal: goal }
    return stay(stopped, [{ kind: 'queue', event }], actions)
  }
  const error = `${name} could not move to ${detour}: ${reason}`
  // A child that was spawned for another peer must not start at the wrong one.
  if (parent !== undefined && isUnstartedChild(agent)) {
    const told: Write[] = agent.isAwaited ? [] : [{ kind: 'tellParent', parent, reason: error }]
    return end(agent, { error }, endingBy('unreachable', error), told)
  }
  return stay({ ...agent, detour: undefined }, [logError(error)], actions)
}

function tellHealth(agent: Resident, error: string | undefined): LifeStep {
  const report = { kind: 'failure', error } as const
  return stay({ ...agent, failing: error !== undefined, stall: undefined }, [
    { kind: 'report', report },
  ])
}

function logError(line: string): Write {
  return { kind: 'log', line, level: 'error' }
}
