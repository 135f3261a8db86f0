import { readdirSync } from 'node:fs'
import type { Cancel } from '../clock.ts'
import { ownThreadId, scheduleOf } from './cpu-time.ts'

const usualStepMs = 250
/** Timeouts that step within this time of each other share one reading of /proc. */
const freshMs = 25
/** However busy the machine is, a timeout takes at most about this many times as long. */
const mostSlowdown = 20

let latest = { at: Number.NEGATIVE_INFINITY, delays: new Map<string, number>() }

/**
 * A timeout that counts only the time in which this process could run. It advances in steps, so a
 * pause (SIGSTOP, a sleeping machine) counts as two steps at most. On Linux, the time for which a
 * thread waited for a core is left out too.
 */
export function setRunningTimeout(callback: () => void, timeoutMs: number): Cancel {
  const stepMs = Math.max(timeoutMs / 100, Math.min(timeoutMs / 8, usualStepMs))
  let leftMs = timeoutMs
  let steppedAt = performance.now()
  let delays = new Map<string, number>()
  const timer = setInterval(() => {
    const now = performance.now()
    const before = delays
    if (now - latest.at > freshMs) latest = { at: now, delays: runQueueDelays() }
    delays = latest.delays
    const lostMs = Math.max(0, ...[...delays].map(([id, ms]) => ms - (before.get(id) ?? ms)))
    leftMs -= Math.max(stepMs / mostSlowdown, Math.min(now - steppedAt - lostMs, 2 * stepMs))
    steppedAt = now
    if (leftMs > 0) return
    clearInterval(timer)
    callback()
  }, stepMs)
  return () => clearInterval(timer)
}

/** For each thread of this process, how long it has waited for a core. */
function runQueueDelays(): Map<string, number> {
  const delays = new Map<string, number>()
  try {
    for (const id of ownThreadId === undefined ? [] : readdirSync('/proc/self/task')) {
      const schedule = scheduleOf(`self/task/${id}`)
      if (schedule) delays.set(id, schedule.delayMs)
    }
  } catch {
    // The process is out of descriptors. This step then counts in full.
  }
  return delays
}
