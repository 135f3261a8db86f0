import { uptime } from 'node:os'

export type Cancel = () => void

export interface Clock {
  /** In milliseconds. The system's is the date, which may jump and differs between peers. */
  now(): number
  after(delayMs: number, action: () => void): Cancel
  /** Runs once the work that is ready now has run. */
  soon(action: () => void): void
}

export interface SystemClock extends Clock {
  /** Since the machine booted, sleep included. Setting the date does not move it. */
  uptimeMs(): number
}

/** Some systems count their uptime in whole seconds. */
export const uptimeErrorMs = 2000

let mark = { date: Date.now(), runningMs: performance.now(), uptimeMs: uptime() * 1000 }

/** `performance.now` is fine and cheap, but may leave out a sleep. The date shows when to look for one. */
function uptimeMs(): number {
  const date = Date.now()
  const runningMs = performance.now()
  const counted = mark.uptimeMs + runningMs - mark.runningMs
  if (Math.abs(date - mark.date) < uptimeErrorMs) return counted
  const told = uptime() * 1000
  mark = { date, runningMs, uptimeMs: Math.abs(told - counted) > uptimeErrorMs ? told : counted }
  return mark.uptimeMs
}

export const systemClock: SystemClock = {
  now: () => Date.now(),
  uptimeMs,
  after(delayMs: number, action: () => void): Cancel {
    const timer = setTimeout(action, delayMs)
    return () => clearTimeout(timer)
  },
  soon: action => void setImmediate(action),
}
