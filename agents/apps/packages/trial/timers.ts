// Timers on a clock that jumps, so that a function that sleeps costs no waiting.

type Callback = (...args: unknown[]) => void

const horizonMs = 60_000
const mostFirings = 1000

const pending = new Set<Timer>()
let nowMs = 0
let firings = 0

class Timer {
  dueMs = 0
  private readonly delayMs: number

  constructor(
    readonly fire: () => void,
    delayMs: unknown,
    readonly repeats = false,
  ) {
    this.delayMs = Number(delayMs) || 0
    this.refresh()
  }

  refresh(): this {
    this.dueMs = nowMs + this.delayMs
    pending.add(this)
    return this
  }

  ref(): this {
    return this
  }

  unref(): this {
    return this
  }
}

function bound(callback: Callback, args: unknown[]): () => void {
  if (typeof callback !== 'function') throw new TypeError('The callback must be a function.')
  return () => callback(...args)
}

function clear(timer: Timer): void {
  pending.delete(timer)
}

export const timers = {
  setTimeout: (callback: Callback, delayMs?: number, ...args: unknown[]): Timer =>
    new Timer(bound(callback, args), delayMs || 1),
  setInterval: (callback: Callback, delayMs?: number, ...args: unknown[]): Timer =>
    new Timer(bound(callback, args), delayMs || 1, true),
  setImmediate: (callback: Callback, ...args: unknown[]): Timer =>
    new Timer(bound(callback, args), 0),
  clearTimeout: clear,
  clearInterval: clear,
  clearImmediate: clear,
}

/** Says whether there was one to fire. */
export function fireNextTimer(): boolean {
  let next: Timer | undefined
  for (const timer of pending) if (!next || timer.dueMs < next.dueMs) next = timer
  if (!next || next.dueMs > horizonMs || ++firings > mostFirings) return false
  nowMs = next.dueMs
  pending.delete(next)
  if (next.repeats) next.refresh()
  next.fire()
  return true
}

export function dropTimers(): void {
  pending.clear()
  nowMs = 0
  firings = 0
}
