import type { PublicKey } from '../../../crypto/keys.ts'
import type { ClockReading } from '../../../migration/frames.ts'
import { clockLimits } from '../../limits.ts'
import type { Members } from '../../network/membership/members.ts'
import type { Network } from '../../network/transport/network.ts'
import { type Cancel, type Clock, type SystemClock, uptimeErrorMs } from '../../platform/clock.ts'
import type { Store } from '../../platform/store/store.ts'
import { Table } from '../../platform/store/table.ts'
import { type Accounts, downtimeOf, needsWitness } from './downtime.ts'
import { Hook } from './hook.ts'
import type { Tasks } from './tasks.ts'

export interface PeerClockParts {
  store: Store
  network: Network
  members: Members
  sweepEveryMs: number
  tasks: Tasks
}

/** What to add to another peer's times to get this peer's. */
export interface Shift {
  ms: number
  timersMs: number
}

export const noShift: Shift = { ms: 0, timersMs: 0 }

/**
 * The time that has passed at this peer, which every deadline and age goes by. It begins at the date
 * of its first start, so the times that earlier releases stored hold. From there it follows the
 * machine's uptime, and no change of the date moves it. Another peer's differs by any amount.
 */
export class PeerClock implements Clock {
  /** Time has passed that no `after` has counted, so alarms must be set anew. */
  readonly leapt = new Hook()
  /** How far timers are ahead of `now`: the downtime that was likely, and never proven. */
  timersLeadMs = 0
  private readonly saved: Table<ClockReading & { uptimeMs: number }>
  /** Each member's date, less the time of this peer's timers. */
  private readonly offsets: Table<number>
  private checkedOffsets = new Map<PublicKey, number | undefined>()
  private elapsed: number
  private uptimeMs: number
  private dateOffsetMs = 0
  /** Of the last downtime, until it is settled. */
  private accounts: Accounts | undefined
  private countedMs = 0
  private isReadSinceSave = false
  private checkDueAt = Infinity
  private cancelCheck: Cancel | undefined

  constructor(
    private readonly system: SystemClock,
    private readonly parts: PeerClockParts,
  ) {
    this.saved = new Table(parts.store, 'clock')
    this.offsets = new Table(parts.store, 'member-clock')
    const date = system.now()
    this.uptimeMs = system.uptimeMs()
    const last = this.saved.get('')
    this.elapsed = last?.now ?? date
    if (last) {
      // An uptime that has shrunk has begun anew.
      const byUptimeMs = this.uptimeMs - (this.uptimeMs < last.uptimeMs ? 0 : last.uptimeMs)
      this.timersLeadMs = last.timersLeadMs
      this.accounts = { byDateMs: date - last.date, byUptimeMs }
      this.countedMs = downtimeOf(this.accounts).provenMs
      this.elapsed += this.countedMs
      if (!needsWitness(this.accounts)) this.accounts = undefined
    }
    if (!this.accounts) this.save()
  }

  /** While it is not, the time may yet leap, which would cut short any deadline that was set. */
  get isSettled(): boolean {
    return this.accounts === undefined
  }

  now(): number {
    this.isReadSinceSave = true
    const uptimeMs = this.system.uptimeMs()
    this.elapsed += Math.max(uptimeMs - this.uptimeMs, 0)
    this.uptimeMs = uptimeMs
    return Math.floor(this.elapsed)
  }

  /** What the system takes the date to be. It is shown and signed, and ends nothing. */
  date(): number {
    return this.system.now()
  }

  toDate(time: number): number {
    const { date, now } = this.read()
    return time + date - now
  }

  read(): ClockReading {
    const now = this.now()
    const offsetMs = this.date() - now
    // Two clocks are never read in the same instant, and one time must keep giving one date.
    if (Math.abs(offsetMs - this.dateOffsetMs) > clockLimits.agreementMs)
      this.dateOffsetMs = offsetMs
    return { date: now + this.dateOffsetMs, now, timersLeadMs: this.timersLeadMs }
  }

  /**
   * For a reading that has just come. Its time on the way would lengthen a timer at each hop, so the
   * dates are compared instead, unless the reading shows that one of them has jumped.
   */
  shiftFrom(peer: PublicKey, theirs: ClockReading): Shift {
    const ours = this.read()
    const seenMs = ours.date - theirs.date
    const knownMs = -(this.parts.network.link(peer)?.clockSkewMs ?? 0)
    const aheadMs = seenMs - knownMs > clockLimits.transitMs ? seenMs : Math.min(seenMs, knownMs)
    const transitMs = Math.abs(aheadMs) > clockLimits.agreementMs ? seenMs - aheadMs : seenMs
    const ms = ours.now - theirs.now - transitMs
    return { ms, timersMs: ms + ours.timersLeadMs - theirs.timersLeadMs }
  }

  after(delayMs: number, action: () => void): Cancel {
    return this.system.after(delayMs, action)
  }

  soon(action: () => void): void {
    this.system.soon(action)
  }

  /** The first member that is met after a start is the witness of the downtime. */
  meet(peer: PublicKey): void {
    const offsetMs = this.offsetOf(peer)
    if (offsetMs === undefined) return
    const before = this.offsets.get(peer)
    this.settle(before === undefined ? undefined : this.countedMs + offsetMs - before)
    this.noteOffset(peer, this.offsetOf(peer))
    // Links come back sooner after a sleep than the next check does.
    if (this.now() > this.checkDueAt + uptimeErrorMs) this.check()
  }

  /** Waits for a witness no longer, and from now on looks out for sleeps. */
  start(): void {
    this.settle(undefined)
    this.check()
  }

  private settle(byMemberMs: number | undefined): void {
    if (!this.accounts) return
    const { provenMs, likelyMs } = downtimeOf({ ...this.accounts, byMemberMs })
    this.accounts = undefined
    // They would count whatever this has got wrong into the next downtime.
    for (const { key } of this.parts.members.all())
      if (this.offsets.has(key)) this.offsets.delete(key)
    this.elapsed += provenMs - this.countedMs
    this.timersLeadMs += Math.floor(likelyMs - provenMs)
    this.save()
    this.leapt.emit()
  }

  private check(): void {
    const { members, tasks, sweepEveryMs } = this.parts
    // Nothing that an idle peer has stored is later than its stored time, so its disk may rest.
    if (this.isReadSinceSave) this.save()
    const now = this.now()
    if (now > this.checkDueAt + uptimeErrorMs) this.leapt.emit()
    // A link learns of a jump only at the next heartbeat, so an offset must be seen twice.
    const before = this.checkedOffsets
    this.checkedOffsets = new Map(members.all().map(({ key }) => [key, this.offsetOf(key)]))
    for (const [key, offsetMs] of this.checkedOffsets)
      if (isNear(offsetMs, before.get(key))) this.noteOffset(key, offsetMs)
    const delayMs = sweepEveryMs / clockLimits.checksPerSweep
    this.isReadSinceSave = false
    this.checkDueAt = now + delayMs
    this.cancelCheck?.()
    this.cancelCheck = tasks.after(delayMs, () => this.check())
  }

  private save(): void {
    this.saved.put('', { ...this.read(), uptimeMs: this.uptimeMs })
  }

  private offsetOf(peer: PublicKey): number | undefined {
    const link = this.parts.network.link(peer)
    if (!link || link.onStandby) return undefined
    return this.date() + link.clockSkewMs - this.now() - this.timersLeadMs
  }

  private noteOffset(peer: PublicKey, offsetMs: number | undefined): void {
    if (offsetMs !== undefined && !isNear(offsetMs, this.offsets.get(peer)))
      this.offsets.put(peer, offsetMs)
  }
}

function isNear(oneMs = Number.NaN, otherMs = Number.NaN): boolean {
  return Math.abs(oneMs - otherMs) <= clockLimits.transitMs
}
