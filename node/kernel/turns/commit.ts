import type { Effect, TurnError, TurnOutcome } from '../../../agents/formats/turn.ts'
import { AreError } from '../../errors.ts'
import { agentLimits } from '../../limits.ts'
import type { Audit } from '../base/audit.ts'
import type { StoredEvent } from '../lifecycle/backlog.ts'
import { sendCheckpoint } from '../lifecycle/checkpointing.ts'
import type { LifeEvent } from '../lifecycle/events.ts'
import type { LatestCopies } from '../lifecycle/latest-copies.ts'
import { weigh } from '../lifecycle/weight.ts'
import type { AgentId } from '../persistence/resident.ts'
import type { Holdings } from '../security/credits.ts'
import type { EffectsParts } from './effects.ts'
import { applyEffects } from './effects.ts'
import type { FailuresParts } from './failures.ts'
import { describe, endedBy, followUp } from './failures.ts'
import type { ServiceSession } from './services.ts'
import { noteStall } from './stalls.ts'

export interface CommitParts extends EffectsParts, FailuresParts {
  audit: Audit
  latestCopies: LatestCopies
}

/** Returns why the host refused the turn's effects, in which case none of them took place. */
export function commit(
  parts: CommitParts,
  id: AgentId,
  event: StoredEvent,
  outcome: TurnOutcome & { ok: true },
  session?: ServiceSession,
): TurnError | undefined {
  try {
    parts.store.atomically(() => {
      const { residents, credits } = parts
      const { owner } = residents.require(id)
      const held = credits.statement(owner)
      if (residents.states.get(id) !== outcome.state) {
        residents.putState(id, outcome.state)
        credits.charge(owner, { storage: credits.storagePrice(outcome.state.length) })
      }
      session?.commit()
      const finished = applyEffects(parts, id, event, outcome.effects)
      const unhandled = followUp(parts, id, event, outcome)
      if (finished || event.kind === 'end') session?.refuseJobs()
      if (event.kind === 'end') parts.lifecycle.tell(id, endedBy(id, event.reason))
      else if (finished) parts.lifecycle.tell(id, finishedBy(finished))
      else {
        noteStall(parts, id, { event, unhandled, isDeaf: outcome.isDeaf })
        if (!residents.require(id).ended) checkpointIfDue(parts, id, outcome.effects)
      }
      checkGrowth(parts, id, held)
    })
    return undefined
  } catch (error) {
    if (!(error instanceof AreError)) throw error
    return { name: 'Error', message: error.message, stack: '' }
  }
}

function finishedBy(effect: Effect & { kind: 'finish' | 'fail' }): LifeEvent {
  if (effect.kind === 'finish') return { kind: 'finished', outcome: { result: effect.result } }
  const { stack = '', ...error } = effect.error
  return { kind: 'finished', outcome: { error: describe({ ...error, stack }) }, error }
}

/** An owner who is past a limit can still run the turns that add nothing, and those that finish. */
function checkGrowth(parts: CommitParts, id: AgentId, before: Holdings): void {
  const { residents, credits, audit } = parts
  const resident = residents.require(id)
  const growth = weigh(parts, resident)
  const { agents, bytes } = credits.statement(resident.owner)
  const hasGrown = agents > before.agents || bytes - (resident.ended ? growth : 0) > before.bytes
  const excess = hasGrown ? credits.excess(resident.owner) : undefined
  if (excess === undefined) return
  const reason = `${resident.name} cannot grow or spawn. ${excess}`
  audit.record({ kind: 'refusal', agent: resident.name, reason })
  throw new AreError('conflict', reason)
}

function checkpointIfDue(parts: CommitParts, id: AgentId, effects: Effect[]): void {
  const resident = parts.residents.require(id)
  const { checkpointedAt, stationary } = resident
  // A copy costs as much as the journal is long, which a step must not.
  const everyMs =
    agentLimits.checkpointEveryMs +
    (resident.journal?.bytes ?? 0) / agentLimits.latestCopy.bytesPerMs
  const isDue = Math.abs(parts.clock.now() - checkpointedAt) >= everyMs
  if (effects.some(effect => effect.kind === 'checkpoint')) sendCheckpoint(parts, id, 'requested')
  // While the home is behind or off, periodic copies would only pile up in the outbox.
  else if (isDue && !stationary && parts.reporter.isKeepingUp(id))
    sendCheckpoint(parts, id, 'periodic')
  else parts.latestCopies.afterTurn(resident)
}
