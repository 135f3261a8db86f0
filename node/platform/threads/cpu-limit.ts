import { createContext, Script } from 'node:vm'
import { CpuStopwatch } from './cpu-time.ts'

/** The task has used up its CPU time. */
export class OverCpuLimit extends Error {}

/** The task was stopped before it had had its CPU time. Run it again: it is then given longer. */
export class Preempted extends Error {}

const context = createContext({ task: undefined })
const runTask = new Script('task()')
/** Even on an idle machine, a thread does not get all of the time. */
const enoughShare = 0.8
const mostSlowdown = 64
/** How many times as long as its limit this thread's next task may take. */
let slowdown = 1

/**
 * Ends a task even inside a regular expression or WebAssembly, which only the timeout of `node:vm`
 * can do. That timeout counts real time, so the CPU time decides who is to blame.
 */
export function withinCpuTime<Result>(limitMs: number, task: () => Result): Result {
  const allowed = slowdown
  slowdown = 1
  const stopwatch = new CpuStopwatch()
  context.task = task
  try {
    const timeout = Math.ceil(limitMs * allowed)
    return runTask.runInContext(context, { timeout, displayErrors: false })
  } catch (error) {
    // The error belongs to the other context, and so is no `Error` of this one.
    if (Object(error).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error
    const share = stopwatch.elapsedMs / limitMs
    if (share >= enoughShare || allowed >= mostSlowdown) throw new OverCpuLimit()
    slowdown = Math.min(allowed * Math.min(1.25 / share, 8), mostSlowdown)
    throw new Preempted()
  } finally {
    context.task = undefined
  }
}
