// Programs that a job starts outlive a peer that is killed. They are found again by a variable that
// they inherit, since a process id may have passed to another program by then.
import { AsyncLocalStorage } from 'node:async_hooks'
import { readdir, readFile } from 'node:fs/promises'
import { setTimeout } from 'node:timers/promises'
import { hasCode } from '../../errors.ts'
import { abilityLimits, operatorLimits } from './limits.ts'

export const jobVariable = 'ARE_JOB_ID'
const pollMs = 50
const shortCommandMs = 500

/**
 * For a service's thread, whose `process.env` is its own. Returns a function that runs a job.
 * `node:child_process` reads `process.env` as it starts a program, and so gets that job's id.
 */
export function markPrograms(): <T>(jobId: string | undefined, run: () => T) => T {
  const current = new AsyncLocalStorage<string | undefined>()
  let { env } = process
  Object.defineProperty(process, 'env', {
    get() {
      const jobId = current.getStore()
      if (jobId === undefined) delete env[jobVariable]
      else env[jobVariable] = jobId
      return env
    },
    set(replacement) {
      env = replacement
    },
  })
  return (jobId, run) => current.run(jobId, run)
}

/** Resolves once none is left. Only Linux shows other processes' variables. */
export async function endProgramsOf(jobId: string, signal: AbortSignal): Promise<void> {
  if (process.platform !== 'linux') return
  const killAt = performance.now() + operatorLimits.programGraceMs
  const asked = new Set<number>()
  for (let pids = await programsOf(jobId); pids.length > 0; pids = await programsOf(jobId)) {
    for (const pid of pids) {
      if (performance.now() > killAt) send(pid, 'SIGKILL')
      else if (!asked.has(pid)) send(pid, 'SIGTERM')
      asked.add(pid)
    }
    await setTimeout(pollMs, undefined, { signal })
  }
}

/**
 * Ends a command's process group, and the programs that have left it but still carry its mark. It
 * does not wait after SIGKILL: a group counts its zombies, and another user's program may stay.
 * `startedAt` is by `performance.now()`.
 */
export async function endCommand(
  mark: string,
  group: number | undefined,
  startedAt = -Infinity,
): Promise<void> {
  const killAt = performance.now() + abilityLimits.graceMs
  // Windows has no groups.
  let target = group && (process.platform === 'win32' ? group : -group)
  const asked = new Set<number>()
  for (let isFirst = true; ; isFirst = false) {
    const isLate = performance.now() > killAt
    // Once a group is empty, its number may pass to another.
    if (target && !send(target, isLate ? 'SIGKILL' : isFirst ? 'SIGTERM' : 0)) target = undefined
    const pids =
      process.platform === 'linux' ? await programsOf(mark, await leastPid(group, startedAt)) : []
    for (const pid of pids) {
      if (isLate) send(pid, 'SIGKILL')
      else if (!asked.has(pid)) send(pid, 'SIGTERM')
      asked.add(pid)
    }
    if (isLate || (!target && pids.length === 0)) return
    await setTimeout(pollMs)
  }
}

/**
 * Reading every process's variables costs more than a short command does. Linux gives out ids in
 * rising order, and has at least 32,768, so in a short time it cannot come round to the same again.
 */
async function leastPid(first: number | undefined, startedAt: number): Promise<number> {
  if (!first || performance.now() - startedAt > shortCommandMs) return 1
  const latest = Number((await readFile('/proc/loadavg', 'latin1').catch(() => '')).split(' ')[4])
  return latest >= first ? first : 1
}

async function programsOf(jobId: string, least = 1): Promise<number[]> {
  const found: number[] = []
  for (const pid of (await readdir('/proc')).map(Number)) {
    // The job may have been one that restarts the peer.
    if (!pid || pid < least || pid === process.pid) continue
    // Another user's process cannot be read, and one that has ended reads as empty.
    const environment = await readFile(`/proc/${pid}/environ`, 'utf8').catch(() => '')
    if (environment.split('\0').includes(`${jobVariable}=${jobId}`)) found.push(pid)
  }
  return found
}

/** False if it is gone, or another user's. */
function send(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal)
  } catch (error) {
    if (!hasCode(error, 'ESRCH') && !hasCode(error, 'EPERM')) throw error
    return false
  }
}
