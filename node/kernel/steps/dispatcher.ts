import type { StepEnd, StepOrder } from '../../../agents/formats/journey.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import type { Store } from '../../platform/store/store.ts'
import type { Backlog } from '../lifecycle/backlog.ts'
import type { PendingStep } from '../persistence/pending-steps.ts'
import { type AgentId, isFrozen } from '../persistence/resident.ts'
import { isStranger } from '../security/access.ts'
import { keyOfStep } from './calls.ts'
import type { Cancellations } from './cancellations.ts'
import { StepWatch, type StepWatchParts } from './step-watch.ts'

export interface StepDispatcherParts extends StepWatchParts {
  store: Store
  backlog: Backlog
  cancellations: Cancellations
  scheduler: { wake(id: AgentId): void }
}

/** The journey's side of its steps. It alone decides which attempt counts. */
export class StepDispatcher {
  private readonly watches = new Map<AgentId, Map<string, StepWatch>>()

  constructor(private readonly parts: StepDispatcherParts) {}

  add(id: AgentId, order: StepOrder): void {
    const { pendingSteps, members, clock, store } = this.parts
    const deadline = order.timeoutMs === undefined ? undefined : clock.now() + order.timeoutMs
    const peerKey = members.named(order.peer)?.key
    const step = { ...order, peerKey, deadline, startedAt: clock.date() }
    pendingSteps.add(id, step)
    store.afterCommit(() => this.watch(id, step, true))
  }

  /** Takes up the steps that a restart or a move has left unwatched. */
  resume(id: AgentId): void {
    const { residents, members, pendingSteps } = this.parts
    const resident = residents.get(id)
    if (!resident?.journal || isFrozen(resident) || isStranger(members, resident)) return
    for (const step of pendingSteps.all(id)) this.watch(id, step, false)
  }

  /** The steps go on at their peers. */
  abort(id: AgentId): void {
    for (const watch of this.watches.get(id)?.values() ?? []) watch.stop()
    this.watches.delete(id)
  }

  cancelAll(id: AgentId): void {
    const { pendingSteps, store } = this.parts
    this.cancel(id, pendingSteps.all(id))
    pendingSteps.clear(id)
    store.afterCommit(() => this.abort(id))
  }

  private watch(id: AgentId, step: PendingStep, isNew: boolean): void {
    const watches = this.watches.get(id) ?? new Map<string, StepWatch>()
    if (watches.has(step.wait)) return
    const watch = new StepWatch(this.parts, id, step, isNew, (last, ending, data) => {
      if (watches.delete(step.wait) && watches.size === 0) this.watches.delete(id)
      this.end(id, last, ending, data)
    })
    this.watches.set(id, watches.set(step.wait, watch))
  }

  private end(
    id: AgentId,
    step: PendingStep,
    ending: StepEnd['ending'] | 'late',
    data: string,
  ): void {
    const { pendingSteps, backlog, scheduler } = this.parts
    const { wait: method, exportName, peer, attempt, startedAt } = step
    if (ending === 'lost' || ending === 'late') this.cancel(id, [step])
    pendingSteps.remove(id, step)
    const about = { method, exportName, peer, attempt, startedAt, data }
    backlog.urgent.push(id, {
      kind: 'step',
      ...about,
      ending: ending === 'late' ? 'threw' : ending,
    })
    scheduler.wake(id)
  }

  private cancel(id: AgentId, steps: PendingStep[]): void {
    const { residents, cancellations } = this.parts
    const keys = new Map<PublicKey, string[]>()
    for (const step of steps) {
      if (!step.peerKey) continue
      if (!keys.has(step.peerKey)) keys.set(step.peerKey, [])
      keys.get(step.peerKey)?.push(keyOfStep(step))
    }
    const { log } = residents.positionOf(residents.require(id))
    for (const [peer, ofPeer] of keys) cancellations.add(peer, { log, keys: ofPeer })
  }
}
