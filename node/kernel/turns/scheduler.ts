import { minute, second } from '../../limits.ts'
import type { Cancel } from '../../platform/clock.ts'
import type { Signals } from '../base/signals.ts'
import { type LifeState, storedLifeOf } from '../lifecycle/life.ts'
import { weigh } from '../lifecycle/weight.ts'
import { type AgentId, awaitsPeer, idOf, isFrozen, type Resident } from '../persistence/resident.ts'
import { isStranger } from '../security/access.ts'
import { type Destination, nextAlarm, nextWork } from './agenda.ts'
import { endedBy } from './failures.ts'
import { type RunQueue, runQueue } from './run-queue.ts'
import { agentsDueBy, type SweepParts } from './sweep.ts'
import { runTurn, type TurnParts } from './turn.ts'

export interface SchedulerParts extends SweepParts, TurnParts {
  sweepEveryMs: number
  signals: Signals
  upgrades: {
    isDue(id: AgentId): boolean
    run(resident: Resident): Promise<void>
    isHeld(id: AgentId): boolean
  }
  departures: {
    isWaiting(id: AgentId): boolean
    consider(resident: Resident, to: Destination): number | undefined
    forget(id: AgentId): void
  }
}

const looksPerSlice = 200
/** A budget may be raised or switched off while agents wait for it. */
const creditRecheckMs = 2 * second

/** Looks at each agent that may have work, and starts its turn or its move. */
export class Scheduler {
  private readonly ready = new Set<AgentId>()
  private readonly alarms = new Map<AgentId, Cancel>()
  private readonly runQueue: RunQueue
  private isPumping = false

  constructor(private readonly parts: SchedulerParts) {
    this.runQueue = runQueue(parts.sandbox.capacity, parts.members.self.owner)
  }

  /** Has the agent's agenda looked at again. The look comes after the present step, and a needless one is harmless. */
  wake(id: AgentId): void {
    this.ready.add(id)
    this.prime()
  }

  get load(): RunQueue['load'] {
    return this.runQueue.load
  }

  lifeOf(resident: Resident): LifeState {
    const id = idOf(resident)
    if (this.runQueue.isRunning(id) && !resident.ended) return 'running'
    const isPacking = !isFrozen(resident) && this.parts.departures.isWaiting(id)
    return isPacking ? 'serializing' : storedLifeOf(resident)
  }

  isBusy(id: AgentId): boolean {
    return this.ready.has(id) || this.runQueue.isRunning(id) || this.runQueue.isWaiting(id)
  }

  /** Wakes whoever has work or an alarm coming: at the start, and then from time to time. */
  async sweep(): Promise<void> {
    const { tasks } = this.parts
    tasks.after(this.parts.sweepEveryMs, () => tasks.detach(() => this.sweep()))
    await this.wakeTheDue()
  }

  async wakeTheDue(): Promise<void> {
    const { residents, lifecycle, clock } = this.parts
    for (const id of this.alarms.keys()) this.ready.add(id)
    this.prime()
    for await (const id of agentsDueBy(this.parts, clock.now() + this.horizonMs)) {
      if (residents.get(id)) lifecycle.tell(id, { kind: 'loaded' })
    }
  }

  /** Alarms further off than this are left to a later sweep, so a sleeper costs no memory. */
  private get horizonMs(): number {
    return 2 * this.parts.sweepEveryMs
  }

  private prime(): void {
    if (this.isPumping) return
    this.isPumping = true
    this.parts.tasks.detach(() => this.pump())
  }

  private pump(): void {
    const { tasks, store, clock } = this.parts
    for (let looks = 0; !store.failure && clock.isSettled; looks++) {
      if (looks === looksPerSlice) {
        tasks.after(0, () => this.pump())
        return
      }
      const called = this.runQueue.next()
      const id = called ?? this.ready.values().next().value
      if (id === undefined) break
      this.ready.delete(id)
      if (!this.runQueue.isRunning(id)) tasks.run(() => this.attend(id, called !== undefined))
    }
    this.isPumping = false
  }

  /** `isCalled` means that a thread is free and it is this agent's turn. */
  private attend(id: AgentId, isCalled: boolean): void {
    const { residents, lifecycle, outboxes, members, reporter, clock, tasks, signals } = this.parts
    this.alarms.get(id)?.()
    this.alarms.delete(id)
    signals.raise(`resident:${id}`)
    const resident = residents.get(id)
    if (!resident) return
    const now = clock.now()
    if (isStranger(members, resident)) {
      // Its owner or this peer has left the network. It never runs here again, and has no one to report its end to.
      if (
        resident.ended ||
        resident.ending ||
        (residents.expiryOf(resident)?.at ?? Infinity) <= now
      )
        lifecycle.tell(id, { kind: 'disowned' })
      return
    }
    if (isFrozen(resident)) return
    if (resident.ended && outboxes.total(id).letters === 0) {
      lifecycle.tell(id, { kind: 'drained' })
      return
    }
    if (resident.counts.droppedLogLines > 0 && !reporter.isBehind(id)) reporter.tellOfGap(id)
    weigh(this.parts, resident)
    const dueAt = resident.ended ? undefined : this.advance(resident, now, isCalled)
    const copyAt = this.isBusy(id) ? undefined : this.parts.latestCopies.whileResting(id)
    const wakeAt = Math.min(dueAt ?? Infinity, copyAt ?? Infinity)
    if (wakeAt - now > this.horizonMs) return
    const wake = (): void => this.wake(id)
    this.alarms.set(id, tasks.after(wakeAt - now, wake))
  }

  /** Returns when to look again, if time alone may change something. */
  private advance(resident: Resident, now: number, isCalled: boolean): number | undefined {
    const { departures, credits, upgrades } = this.parts
    const id = idOf(resident)
    if (upgrades.isDue(id)) return this.queue(resident, isCalled, () => upgrades.run(resident))
    const work = nextWork(this.parts, resident, now)
    if (work?.kind === 'leave')
      return upgrades.isHeld(id) ? undefined : departures.consider(resident, work)
    departures.forget(id)
    if (!work) return nextAlarm(this.parts, resident, now)
    if (work.event.kind === 'end' && awaitsPeer(resident)) {
      // It has no state for `onEnd` to work with, and this is not its peer.
      this.parts.lifecycle.tell(id, endedBy(id, work.event.reason))
      return undefined
    }
    const waitMs = work.event.kind === 'end' ? 0 : credits.waitMs(resident.owner)
    if (waitMs > 0) {
      this.tellOfShortage(resident, now)
      return now + Math.min(waitMs, creditRecheckMs)
    }
    return this.queue(resident, isCalled, () => runTurn(this.parts, resident, work))
  }

  private queue(resident: Resident, isCalled: boolean, turn: () => Promise<void>): undefined {
    if (isCalled || this.runQueue.isFreeFor(resident.owner)) this.start(resident, turn)
    else this.runQueue.wait(resident.owner, idOf(resident))
    return undefined
  }

  private tellOfShortage(resident: Resident, now: number): void {
    const { credits, residents, reporter, audit } = this.parts
    if (Math.abs(now - (resident.slowedAt ?? 0)) < minute) return
    const reason = `${resident.name} is slowed. ${credits.shortage(resident.owner) ?? ''}`
    residents.patch(idOf(resident), { slowedAt: now })
    reporter.log(idOf(resident), [reason], 'error')
    audit.record({ kind: 'refusal', agent: resident.name, reason })
  }

  private start(resident: Resident, turn: () => Promise<void>): void {
    const id = idOf(resident)
    this.runQueue.start(resident.owner, id)
    // An arrival, the turn that it leads to and the next departure then share one sync.
    const written = this.parts.store.expectWrites()
    this.parts.tasks.detach(async () => {
      try {
        await turn()
        this.ready.add(id)
      } finally {
        // After a fault of the peer itself the agent waits for the next sweep, and others go on.
        this.runQueue.finish(id)
        written()
        this.prime()
      }
    })
  }
}
