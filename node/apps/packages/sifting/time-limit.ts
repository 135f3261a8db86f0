import { createContext, Script } from 'node:vm'
import { siftingLimits } from './limits.ts'

const watched = createContext({ task: undefined })
const runTask = new Script('task()')

/**
 * Ends a task even in the middle of a regular expression's backtracking. One that ran out of time
 * while the process hardly got to compute is run again with more, so it must change nothing.
 */
export function withinTime<Result>(task: () => Result, limitMs: number): Result {
  const before = process.cpuUsage()
  watched.task = task
  try {
    return run(limitMs)
  } catch (error) {
    const computedMs = process.cpuUsage(before).user / 1000
    if (!isTimeout(error) || computedMs > limitMs / 2) throw error
    return run(limitMs * siftingLimits.busyFactor)
  } finally {
    watched.task = undefined
  }
}

/** The error belongs to the other context, and so is no `Error` of this one. */
export function isTimeout(error: unknown): boolean {
  return Object(error).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT'
}

function run<Result>(limitMs: number): Result {
  return runTask.runInContext(watched, { timeout: Math.ceil(limitMs) })
}
