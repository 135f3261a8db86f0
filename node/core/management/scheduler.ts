import { retentionLimits } from '../../limits.ts'
import type { Cancel } from '../../platform/clock.ts'
import type { Core } from '../core.ts'
import { type AgentId, idOf, isFrozen, type Resident } from '../persistence/resident.ts'
import { nextAlarm, nextWork, type TurnWork } from './agenda.ts'
import { checkTransition, type LifeState, storedLifeOf } from './life.ts'
import { runTurn } from './turn.ts'

/** Alarms further off than this are left to a later roll call, so a sleeper costs no memory. */
const horizonMs = 2 * retentionLimits.sweepEveryMs
const looksPerSlice = 200

/** Gives each agent that has work one turn, in rotation. */
export class Scheduler {
  private readonly ready = new Set<AgentId>()
  private readonly running = new Set<AgentId>()
  private readonly alarms = new Map<AgentId, Cancel>()
  private isPumping = false

  constructor(private readonly core: Core) {}

  /** Has the agent's agenda looked at again. Doing so needlessly is harmless. */
  poke(id: AgentId): void {
    this.ready.add(id)
    if (this.isPumping) return
    this.isPumping = true
    this.core.tasks.detach(() => this.pump())
  }

  lifeOf(resident: Resident): LifeState {
    const id = idOf(resident)
    if (this.running.has(id) && !resident.ended) return 'running'
    const isPacking = !isFrozen(resident) && this.core.departures.isWaiting(id)
    return isPacking ? 'serializing' : storedLifeOf(resident)
  }

  isBusy(id: AgentId): boolean {
    return this.running.has(id) || this.ready.has(id)
  }

  /** Wakes whoever has work or an alarm coming: at the start, and then from time to time. */
  async rollCall(): Promise<void> {
    const { residents, courier, tasks } = this.core
    tasks.after(retentionLimits.sweepEveryMs, () => tasks.detach(() => this.rollCall()))
    for await (const resident of residents.all()) {
      courier.resume(idOf(resident))
      if (resident.jobs.length > 0) this.core.jobs.resume(idOf(resident))
      if (resident.heldSince !== undefined) this.core.recovery.inquire(idOf(resident))
      this.poke(idOf(resident))
    }
  }

  private pump(): void {
    const { tasks, sandbox, store } = this.core
    let looks = 0
    for (const id of this.ready) {
      if (this.running.size >= sandbox.capacity || store.failure) break
      if (++looks > looksPerSlice) {
        tasks.after(0, () => this.pump())
        return
      }
      this.ready.delete(id)
      if (!this.running.has(id)) tasks.run(() => this.attend(id))
    }
    this.isPumping = false
  }

  private attend(id: AgentId): void {
    const { residents, outboxes, departures, clock, tasks, signals } = this.core
    this.alarms.get(id)?.()
    this.alarms.delete(id)
    signals.raise(`resident:${id}`)
    const resident = residents.get(id)
    if (!resident || isFrozen(resident)) return
    if (resident.ended) {
      if (outboxes.total(id).letters === 0) residents.remove(id)
      return
    }
    const now = clock.now()
    const work = nextWork(this.core, resident, now)
    if (work?.kind !== 'leave') departures.forget(id)
    if (work?.kind === 'turn') {
      this.start(resident, work)
      return
    }
    const wakeAt = work ? departures.consider(resident, work) : nextAlarm(this.core, resident, now)
    if (wakeAt === undefined || wakeAt - now > horizonMs) return
    const wake = (): void => this.poke(id)
    this.alarms.set(id, tasks.after(wakeAt - now, wake))
  }

  private start(resident: Resident, work: TurnWork): void {
    const id = idOf(resident)
    checkTransition(resident.name, storedLifeOf(resident), 'running')
    this.running.add(id)
    this.core.tasks.detach(async () => {
      try {
        await runTurn(this.core, resident, work)
        this.poke(id)
      } finally {
        // After a fault of the peer itself the agent waits for the next roll call, and others go on.
        this.running.delete(id)
        if (!this.isPumping) this.pump()
      }
    })
  }
}
