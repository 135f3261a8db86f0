export type Cancel = () => void

export interface Clock {
  /** Wall time in milliseconds. It may jump, and it differs between peers. */
  now(): number
  after(delayMs: number, action: () => void): Cancel
  /** Runs once the work that is ready now has run. */
  soon(action: () => void): void
}

export const systemClock: Clock = {
  now: () => Date.now(),
  after(delayMs: number, action: () => void): Cancel {
    const timer = setTimeout(action, delayMs)
    return () => clearTimeout(timer)
  },
  soon: action => void setImmediate(action),
}
