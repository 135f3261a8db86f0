import { Worker } from 'node:worker_threads'
import type { TurnOutcome } from '../../../agents/formats/turn.ts'
import { messageOf } from '../../errors.ts'
import { second } from '../../limits.ts'
import type { Log } from '../log.ts'
import { limitBreach } from './breach.ts'
import { Deadline, interruptGraceMs } from './deadline.ts'
import { distFile } from './dist-file.ts'
import type { Description, Turn } from './sandbox.ts'
import type { Call, FromThread, Job, ThreadData, ToThread, TurnLimits } from './thread-messages.ts'

/** The thread enforces its own limits. It is presumed stuck once it is this late. */
const stuckAfterMs = 10 * second
const lookEveryMs = interruptGraceMs / 4

/** Even on a crowded machine, a turn that really computes gets more of the time than this. */
const leastShareOfCpu = 0.05

export type Result = TurnOutcome | Description

export interface Task {
  job: Job
  /** Absent for `describe`. */
  turn?: Turn
}

interface Running extends Task {
  resolve(result: Result): void
  startedAt: number
  cpuBefore: NodeJS.CpuUsage
  logs: string[]
}

/** The main thread's side of one worker. */
export class SandboxThread {
  alive = true
  private readonly worker: Worker
  private readonly deadline = new Deadline()
  private current: Running | undefined
  private watchdog: NodeJS.Timeout | undefined

  constructor(
    private readonly limits: TurnLimits,
    private readonly log: Log,
  ) {
    this.worker = new Worker(distFile('sandbox-worker.js'), {
      workerData: { limits, sharedDeadline: this.deadline.shared } satisfies ThreadData,
      // No loaders or inspector flags of the peer's.
      execArgv: [],
      // WebAssembly frames are large: QuickJS must reach its own stack limit before V8 does.
      resourceLimits: { stackSizeMb: 16, maxYoungGenerationSizeMb: 4 },
    })
    this.worker.on('message', message => this.receive(message))
    this.worker.on('error', error => this.lose(messageOf(error)))
    this.worker.on('exit', () => this.lose('its thread ended'))
    // While there is a job, its watchdog keeps the process alive.
    this.worker.unref()
  }

  /** Never rejects. */
  perform(task: Task): Promise<Result> {
    return new Promise(resolve => {
      const startedAt = performance.now()
      this.current = { ...task, resolve, startedAt, cpuBefore: process.cpuUsage(), logs: [] }
      this.watchdog = setTimeout(() => this.watch(0), this.limits.computeMs)
      this.post(task.job)
    })
  }

  async stop(): Promise<void> {
    this.alive = false
    this.fail('The sandbox was closed.')
    await this.worker.terminate()
  }

  /** Lateness is counted in looks, so a pause of the whole process is not blamed on the thread. */
  private watch(lateMs: number): void {
    const { limits } = this
    if (this.deadline.overdueMs > interruptGraceMs) {
      const { name, message } = limitBreach('computeMs', limits)
      // First, so that the pool gives this thread no further job.
      this.alive = false
      this.fail(message, name)
      void this.stop()
    } else if (lateMs > limits.durationMs + stuckAfterMs) {
      this.lose('its thread no longer answers')
    } else this.watchdog = setTimeout(() => this.watch(lateMs + lookEveryMs), lookEveryMs)
  }

  private settle(result: Result): void {
    if (!this.current) return
    const { turn, resolve, startedAt, cpuBefore, logs } = this.current
    const { computeMs } = this.limits
    const busyMs = performance.now() - startedAt
    const isOverdue =
      !result.ok && busyMs >= computeMs && result.error.message.includes('computeMs')
    turn?.onTime?.(busyMs, isOverdue && cpuMsSince(cpuBefore) < computeMs * leastShareOfCpu)
    clearTimeout(this.watchdog)
    this.current = undefined
    resolve('logs' in result ? { ...result, logs: [...logs, ...result.logs] } : result)
  }

  private receive(message: FromThread): void {
    if (!this.current) return
    const { job, turn, logs } = this.current
    if (message.kind === 'done') this.settle(message.result)
    else if (message.kind === 'log') logs.push(message.line)
    else if (turn && message.kind === 'call') void this.serve(turn, message.call)
    else if (turn) {
      try {
        const { source, sourceMap } = turn.loadCode()
        this.post({ ...job, code: { source, sourceMap } })
      } catch (error) {
        this.fail(`The agent's code could not be loaded: ${messageOf(error)}`)
      }
    }
  }

  private async serve(turn: Turn, { id, service, method, args }: Call): Promise<void> {
    try {
      const text = await turn.callService(service, method, args)
      this.post({ kind: 'answer', answer: { id, ok: true, text } })
    } catch (error) {
      this.post({ kind: 'answer', answer: { id, ok: false, text: messageOf(error) } })
    }
  }

  private lose(reason: string): void {
    if (!this.alive) return
    this.log.error({ reason, agent: this.current?.turn?.input.name }, 'a sandbox thread was lost')
    this.fail("The sandbox failed during this turn. The peer's log says why.")
    void this.stop()
  }

  private fail(message: string, name = 'SandboxError'): void {
    this.settle({ ok: false, error: { name, message, stack: '' }, logs: [] })
  }

  private post(message: ToThread): void {
    this.worker.postMessage(message)
  }
}

function cpuMsSince(before: NodeJS.CpuUsage): number {
  const { user, system } = process.cpuUsage(before)
  return (user + system) / 1000
}
