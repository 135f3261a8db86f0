// When a schedule is due, whatever the clock does. These functions have no I/O and read no clock.
import { nextTime, type Timing } from './cron.ts'

export interface Timetable extends Timing {
  /** Every earlier time has been dealt with. Absent once the expression has no time left. */
  nextAt?: number
  /** How late a run may still start. */
  catchUpMs?: number
  /** What `nextAt` was when the clock was last set far back. */
  nextBeforeCorrection?: number
}

export interface Passing {
  nextAt: number | undefined
  verdict: 'run' | 'too-late' | 'done-before'
}

/** For a timetable that is due. However many of its times have passed, they count as one. */
export function pass(timetable: Timetable, now: number): Passing {
  const { catchUpMs, nextBeforeCorrection } = timetable
  const nextAt = nextTime(timetable, now)
  // A machine that boots in 1970 and then learns the time has missed nothing by that.
  if (nextAt !== undefined && nextAt === nextBeforeCorrection)
    return { nextAt, verdict: 'done-before' }
  const isLate = catchUpMs !== undefined && (nextTime(timetable, now - catchUpMs) ?? Infinity) > now
  return { nextAt, verdict: isLate ? 'too-late' : 'run' }
}

/** After the clock was set far back, waiting for the old `nextAt` might take years. */
export function corrected<T extends Timetable>(timetable: T, now: number): T {
  return { ...timetable, nextAt: nextTime(timetable, now), nextBeforeCorrection: timetable.nextAt }
}
