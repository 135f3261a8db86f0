import { AreError } from '../../errors.ts'
import { type LaunchOrder, storeOrder } from '../../kernel/management/launch.ts'
import { idOf } from '../../kernel/persistence/resident.ts'
import type { Cancel } from '../../platform/clock.ts'
import { Maps } from '../../platform/store/maps.ts'
import { Table } from '../../platform/store/table.ts'
import type { Management } from '../app-host.ts'
import { checkedTiming, nextTime, type Timing } from './cron.ts'
import type { Groups } from './groups.ts'
import { fleetLimits } from './limits.ts'
import type { PendingOrders } from './pending-orders.ts'
import { isUnstarted, type Placement, Placements } from './placements.ts'
import { checkName, type NewCode, Plans } from './plans.ts'
import { launchRound, type Overlap, type Round } from './runs.ts'
import { checkedTargets, type Targets } from './targets.ts'
import { corrected, pass, type Timetable } from './timetable.ts'

export interface ScheduleTerms extends Timing {
  at?: Targets
  group?: string
  overlap?: Overlap
  catchUpMs?: number
}

export interface Schedule extends Timetable {
  name: string
  at?: Targets
  group?: string
  overlap: Overlap
  isPaused: boolean
  /** The runs that were not launched since the last time when all were. */
  skipped?: { count: number; at: number; reason: string }
}

const never = Number.MAX_SAFE_INTEGER
/** So that many schedules for one minute do not hold the event loop. */
const schedulesPerStep = 8

/** A run's launch and its schedule's next time are one write, so a crash neither doubles nor loses it. */
export class Schedules {
  readonly runs: Placements
  /** Ranked by when they are due. */
  private readonly schedules: Maps<Schedule>
  private readonly inGroups: Maps<true>
  private readonly plans: Plans
  /** The latest time from which a `nextAt` was reckoned. */
  private readonly reckonedAt: Table<number>
  private cancelAlarm: Cancel | undefined
  private hasWaitedForLinks = false

  constructor(
    private readonly core: Management,
    private readonly pendingOrders: PendingOrders,
    private readonly groups: Groups,
  ) {
    this.runs = new Placements(core, pendingOrders, 'schedule-run')
    this.schedules = new Maps(core.store, 'schedule')
    this.inGroups = new Maps(core.store, 'schedule-in-group')
    this.plans = new Plans(core, 'schedule-plan')
    this.reckonedAt = new Table(core.store, 'schedule-clock')
  }

  names(): string[] {
    return this.schedules.keys('').sort()
  }

  namesIn(group: string): string[] {
    return this.inGroups.keys(group)
  }

  get(name: string): Schedule {
    const schedule = this.schedules.get('', name)
    if (schedule) return schedule
    const message = `${this.core.members.self.name} has no schedule ${name}. \`are schedules\` lists them.`
    throw new AreError('not-found', message)
  }

  /** The oldest first. */
  runsOf(name: string): Placement[] {
    return this.runs.of(this.get(name).name)
  }

  /** Returns the schedule's name. One with a chosen name, or of the same group, is replaced. */
  set(order: LaunchOrder, terms: ScheduleTerms): string {
    const { core } = this
    return core.store.atomically(() => {
      const { group, catchUpMs, overlap = 'skip' } = terms
      const timing = checkedTiming(terms, core.clock.date())
      const at = terms.at && checkedTargets(core, terms.at)
      if (order.name !== undefined) checkName('A schedule', order.name)
      if (group !== undefined) this.groups.open(group)
      const name = order.name ?? this.freeName(group ?? order.className, group)
      const before = this.schedules.get('', name)
      if (!before && this.schedules.size('') >= fleetLimits.schedules) {
        const message = `This peer has ${fleetLimits.schedules} schedules, which is the limit. Remove one with \`are schedules remove\`.`
        throw new AreError('conflict', message)
      }
      const { name: chosen, ...stored } = storeOrder(core, order)
      this.plans.put(name, { ...stored, className: chosen ?? order.className })
      if (group !== undefined) this.inGroups.put(group, name, true)
      if (before?.group !== group) this.leaveGroup(before)
      const isSameTiming = before?.cron === timing.cron && before.tz === timing.tz
      const nextAt = isSameTiming ? before.nextAt : nextTime(timing, core.clock.date())
      const isPaused = before?.isPaused ?? false
      this.put({ ...timing, name, at, group, overlap, catchUpMs, nextAt, isPaused })
      this.upgradeWaiting(name, order.content)
      return name
    })
  }

  /** Runs that have started keep their code. */
  replaceCode(name: string, code: NewCode): void {
    this.upgradeWaiting(name, code)
    this.plans.replaceCode(name, code)
  }

  /** The times that pass during a pause are not made up for. */
  setPaused(name: string, isPaused: boolean): void {
    const schedule = this.get(name)
    if (schedule.isPaused === isPaused) return
    this.put({ ...schedule, isPaused, nextAt: nextTime(schedule, this.core.clock.date()) })
  }

  /** Runs that have started go on, and those that wait for a peer end. */
  remove(name: string): void {
    const schedule = this.get(name)
    for (const run of this.runsOf(name)) {
      if (isUnstarted(this.core, run)) this.pendingOrders.kill(idOf(run))
    }
    this.schedules.delete('', name)
    this.plans.delete(name)
    this.runs.clear(name)
    this.leaveGroup(schedule)
  }

  /** Launches its runs now, by its rule for overlaps. */
  trigger(name: string): Round {
    const schedule = this.get(name)
    const plan = this.plans.get(name)
    if (!plan) throw new Error(`The store lacks the plan of the schedule ${name}`)
    const round = launchRound(this.core, this.pendingOrders, schedule, plan, this.runs.of(name))
    this.runs.add(name, round.launched, fleetLimits.keptRuns)
    if (schedule.group !== undefined) this.groups.enlist(schedule.group, round.launched)
    return round
  }

  /** A timer stands still while the machine sleeps and ignores the clock, so none is set for long. */
  arm(): void {
    const { tasks, clock } = this.core
    this.cancelAlarm?.()
    const dueAt = this.schedules.first('')?.rank
    if (dueAt === undefined) return
    const delayMs = Math.min(dueAt - clock.date(), this.checkEveryMs)
    this.cancelAlarm = tasks.after(delayMs, () => this.look())
  }

  private get checkEveryMs(): number {
    return this.core.sweepEveryMs / fleetLimits.clockChecksPerSweep
  }

  private look(): void {
    const { clock, tasks, store } = this.core
    if (store.failure) return
    const now = clock.date()
    // Should a step fail, the next look comes all the same, and not at once.
    this.cancelAlarm = tasks.after(this.checkEveryMs, () => this.look())
    if (now < (this.reckonedAt.get('') ?? 0) - fleetLimits.clockCorrectionMs) {
      this.reckonedAt.put('', now)
      for (const [, schedule] of this.schedules.entries('')) this.store(corrected(schedule, now))
    }
    // A machine that has just woken has no links yet, and a run that tours would find no one.
    // A date that is wrong for a moment is right again by then, too.
    const isOverdue = (this.schedules.first('')?.rank ?? never) < now - fleetLimits.overdue.afterMs
    if (isOverdue && !this.hasWaitedForLinks) {
      this.hasWaitedForLinks = true
      this.cancelAlarm()
      this.cancelAlarm = tasks.after(fleetLimits.overdue.pauseMs, () => this.look())
      return
    }
    for (let step = 0; step < schedulesPerStep; step++) {
      const first = this.schedules.first('')
      if (first && first.rank <= now) this.fire(this.get(first.key), now)
    }
    if ((this.schedules.first('')?.rank ?? never) > now) this.hasWaitedForLinks = false
    this.arm()
  }

  private fire(schedule: Schedule, now: number): void {
    const { nextAt, verdict } = pass(schedule, now)
    let reasons: string[] = []
    if (verdict === 'too-late') reasons = ['Its time was missed by more than --catch-up allows.']
    if (verdict === 'run') reasons = this.trigger(schedule.name).skipped.map(one => one.reason)
    const [reason] = reasons
    const count = (schedule.skipped?.count ?? 0) + reasons.length
    const skipped = reason === undefined ? undefined : { count, at: now, reason }
    this.store({ ...schedule, nextAt, skipped })
  }

  private put(schedule: Schedule): void {
    this.store(schedule)
    this.arm()
  }

  private store(schedule: Schedule): void {
    const { name, isPaused, nextAt = never } = schedule
    this.schedules.put('', name, schedule, isPaused ? never : nextAt)
    this.reckonedAt.put('', Math.max(this.reckonedAt.get('') ?? 0, this.core.clock.date()))
  }

  private upgradeWaiting(name: string, code: NewCode): void {
    const waiting = this.runsOf(name).filter(run => isUnstarted(this.core, run))
    this.pendingOrders.upgrade(waiting.map(idOf), code)
  }

  private leaveGroup(schedule: Schedule | undefined): void {
    if (schedule?.group === undefined) return
    this.inGroups.delete(schedule.group, schedule.name)
    this.groups.review(schedule.group)
  }

  private freeName(stem: string, group: string | undefined): string {
    for (let count = 1; ; count++) {
      const name = count === 1 ? stem : `${stem}-${count}`
      const taken = this.schedules.get('', name)
      if (!taken || (group !== undefined && taken.group === group)) return name
    }
  }
}
