// Node 20 tells only the CPU time of the whole process. Linux tells each thread's, in /proc.
import { existsSync, openSync, readFileSync, readlinkSync, readSync } from 'node:fs'

/** CPU time used so far, in ms. */
export type CpuClock = () => number

const ownStats = '/proc/thread-self/schedstat'
const ownDescriptor = existsSync(ownStats) ? openSync(ownStats, 'r') : undefined
const buffer = Buffer.alloc(64)
/** A shorter span is taken to be all CPU time, since reading the clock would add much to it. */
const shortSpanMs = 1
/** Stopwatches that start within this time share a reading, and may count that much too many. */
const reuseMs = 2
const readings = new WeakMap<CpuClock, { at: number; cpuMs: number }>()

/** Names this thread for `cpuClockOf`, where the system tells threads apart. */
export const ownThreadId =
  ownDescriptor === undefined ? undefined : readlinkSync('/proc/thread-self')

export function processCpuMs(): number {
  const { user, system } = process.cpuUsage()
  return (user + system) / 1000
}

/** This thread's, or else the process's, which is never less. */
export function threadCpuMs(): number {
  if (ownDescriptor === undefined) return processCpuMs()
  const length = readSync(ownDescriptor, buffer, 0, buffer.length, 0)
  return Number.parseInt(buffer.toString('latin1', 0, length), 10) / 1e6
}

/** Another thread's `threadCpuMs`. It stands still once that thread has ended. */
export function cpuClockOf(threadId: () => string | undefined): CpuClock {
  if (ownThreadId === undefined) return processCpuMs
  let lastMs = 0
  return () => {
    const id = threadId()
    if (id !== undefined) lastMs = scheduleOf(id)?.cpuMs ?? lastMs
    return lastMs
  }
}

/** How long a thread has run, and how long it has waited for a core. Nothing if it has ended. */
export function scheduleOf(threadId: string): { cpuMs: number; delayMs: number } | undefined {
  try {
    const [cpuNs, delayNs] = readFileSync(`/proc/${threadId}/schedstat`, 'latin1').split(' ')
    return { cpuMs: Number(cpuNs) / 1e6, delayMs: Number(delayNs) / 1e6 }
  } catch {
    return undefined
  }
}

/** The CPU time used since it was made. Never more than the time that has passed. */
export class CpuStopwatch {
  readonly startMs: number
  private readonly startedAt = performance.now()

  constructor(private readonly clock: CpuClock = threadCpuMs) {
    let reading = readings.get(clock)
    if (!reading || this.startedAt - reading.at > reuseMs) {
      reading = { at: this.startedAt, cpuMs: clock() }
      readings.set(clock, reading)
    }
    this.startMs = reading.cpuMs
  }

  get elapsedMs(): number {
    const passedMs = performance.now() - this.startedAt
    if (passedMs < shortSpanMs) return passedMs
    // Linux adds to a running thread's count at each timer tick, or when that thread asks this.
    process.cpuUsage()
    return Math.min(passedMs, this.clock() - this.startMs)
  }

  exceeds(limitMs: number): boolean {
    return performance.now() - this.startedAt > limitMs && this.elapsedMs > limitMs
  }
}
