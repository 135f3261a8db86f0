import type { Effect, TurnError, TurnOutcome } from '../../../agents/formats/turn.ts'
import { AreError } from '../../errors.ts'
import { agentLimits } from '../../limits.ts'
import type { Kernel } from '../kernel.ts'
import type { StoredEvent } from '../lifecycle/backlog.ts'
import { sendCheckpoint } from '../lifecycle/checkpointing.ts'
import { weigh } from '../lifecycle/weight.ts'
import type { AgentId } from '../persistence/resident.ts'
import type { Holdings } from '../security/credits.ts'
import { applyEffects } from './effects.ts'
import { endingOf, failIfStalled, followUp } from './failures.ts'
import type { ServiceSession } from './services.ts'

/** Returns why the host refused the turn's effects, in which case none of them took place. */
export function commit(
  core: Kernel,
  id: AgentId,
  event: StoredEvent,
  outcome: TurnOutcome & { ok: true },
  session?: ServiceSession,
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
      session?.commit()
      const finished = applyEffects(core, id, event, outcome.effects)
      followUp(core, id, event, outcome)
      if (event.kind === 'end')
        core.lifecycle.tell(id, {
          kind: 'finished',
          outcome: { error: endingOf(id, event.reason) },
        })
      else if (finished) core.lifecycle.tell(id, { kind: 'finished', outcome: finished })
      else {
        failIfStalled(core, id, outcome)
        checkpointIfDue(core, id, outcome.effects)
      }
      checkGrowth(core, id, held)
    })
    return undefined
  } catch (error) {
    if (!(error instanceof AreError)) throw error
    return { name: 'Error', message: error.message, stack: '' }
  }
}

/** An owner who is past a limit can still run the turns that add nothing, and those that finish. */
function checkGrowth(core: Kernel, id: AgentId, before: Holdings): void {
  const { residents, credits, audit } = core
  const resident = residents.require(id)
  const growth = weigh(core, resident)
  const { agents, bytes } = credits.statement(resident.owner)
  const hasGrown = agents > before.agents || bytes - (resident.ended ? growth : 0) > before.bytes
  const excess = hasGrown ? credits.excess(resident.owner) : undefined
  if (excess === undefined) return
  const reason = `${resident.name} cannot grow or spawn. ${excess}`
  audit.record({ kind: 'refusal', agent: resident.name, reason })
  throw new AreError('conflict', reason)
}

function checkpointIfDue(core: Kernel, id: AgentId, effects: Effect[]): void {
  const { checkpointedAt, stationary } = core.residents.require(id)
  const isDue = Math.abs(core.clock.now() - checkpointedAt) >= agentLimits.checkpointEveryMs
  if (effects.some(effect => effect.kind === 'checkpoint')) sendCheckpoint(core, id, 'requested')
  // While the home is behind or off, periodic copies would only pile up in the outbox.
  else if (isDue && !stationary && core.reporter.isKeepingUp(id))
    sendCheckpoint(core, id, 'periodic')
}
