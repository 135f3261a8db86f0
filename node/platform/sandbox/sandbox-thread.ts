import type { ServiceCall } from '../../../agents/formats/turn.ts'
import { messageOf, serviceErrorOf } from '../../errors.ts'
import { second } from '../../limits.ts'
import type { Cancel } from '../clock.ts'
import type { Log } from '../log.ts'
import { setRunningTimeout } from '../threads/running-timeout.ts'
import { Thread } from '../threads/thread.ts'
import { Breach, limitBreach } from './breach.ts'
import { Deadline, interruptGraceMs } from './deadline.ts'
import type { Call, Turn } from './sandbox.ts'
import type { Job, Result, Sandboxing, ThreadData, TurnLimits } from './thread-messages.ts'

/** The thread enforces its own limits. It is presumed stuck once it is this late. */
const stuckAfterMs = 10 * second
const checkEveryMs = interruptGraceMs / 4

export interface Task {
  job: Job
  /** Absent for `describe`. */
  turn?: Pick<Turn, 'loadCode' | 'onTime'> & Partial<Pick<Turn, 'callService' | 'input'>>
}

interface Running extends Task {
  logs: string[]
  /** Why the main thread has ended it. */
  breach?: Breach
}

/** The main thread's side of one worker. */
export class SandboxThread {
  private readonly thread: Thread<Sandboxing>
  private readonly deadline = new Deadline()
  private current: Running | undefined

  constructor(
    private readonly limits: TurnLimits,
    private readonly log: Log,
  ) {
    this.thread = new Thread({
      entry: 'sandbox-worker',
      data: { limits, sharedDeadline: this.deadline.shared } satisfies ThreadData,
      // WebAssembly frames are large: QuickJS must reach its own stack limit before V8 does.
      resourceLimits: { stackSizeMb: 16, maxYoungGenerationSizeMb: 4 },
      onNotice: notice => {
        if ('line' in notice) this.current?.logs.push(notice.line)
        else if (this.current?.turn?.callService)
          void this.serve(this.current.turn.callService, notice.call)
      },
    })
  }

  get isAlive(): boolean {
    return this.thread.isAlive
  }

  get hasLoaded(): boolean {
    return this.thread.hasLoaded
  }

  /** Never rejects. */
  async perform(task: Task): Promise<Result> {
    const running: Running = { ...task, logs: [] }
    this.current = running
    const startedAt = performance.now()
    const unwatch = this.watch(running)
    let done: { result: Result; cpuMs: number }
    try {
      let reply = await this.thread.call(task.job)
      while (reply === 'cold') reply = await this.thread.call(withCode(task))
      done = reply
    } catch (error) {
      const { name, message } = running.breach ?? this.explain(error)
      // A thread that is ended cannot give its own count.
      const cpuMs = Math.min(
        performance.now() - startedAt,
        this.limits.computeMs + interruptGraceMs,
      )
      done = { result: { ok: false, error: { name, message, stack: '' }, logs: [] }, cpuMs }
    }
    unwatch()
    this.current = undefined
    const { result, cpuMs } = done
    task.turn?.onTime?.(cpuMs)
    return 'logs' in result ? { ...result, logs: [...running.logs, ...result.logs] } : result
  }

  dropStep(id: number): void {
    if (this.isAlive) this.thread.notify({ dropStep: id })
  }

  stop(): Promise<void> {
    return this.end(this.current, new Breach('SandboxError', 'The sandbox was closed.'))
  }

  /** CPU time cannot outrun real time, so most jobs are done before the first check. */
  private watch(running: Running): Cancel {
    const { limits, thread } = this
    let cancelTimeout: Cancel | undefined
    const check = (): void => {
      timer = setTimeout(check, checkEveryMs)
      cancelTimeout ??= setRunningTimeout(
        () => thread.stop('it no longer answers'),
        limits.durationMs + stuckAfterMs,
      )
      if (this.deadline.isIgnored(thread.cpuClock))
        void this.end(running, limitBreach('computeMs', limits))
    }
    let timer = setTimeout(check, limits.computeMs + interruptGraceMs)
    return () => {
      clearTimeout(timer)
      cancelTimeout?.()
    }
  }

  private end(running: Running | undefined, breach: Breach): Promise<void> {
    if (running) running.breach = breach
    return this.thread.stop()
  }

  private explain(error: unknown): Breach {
    if (error instanceof Breach) return error
    // After a fault of the sandbox itself, its warm instances cannot be trusted.
    void this.thread.stop()
    const agent = this.current?.turn?.input?.name
    this.log.error({ reason: messageOf(error), agent }, 'a sandbox thread was lost')
    const message = "The sandbox failed during this turn. The peer's log says why."
    return new Breach('SandboxError', message)
  }

  private async serve(
    callService: ServiceCall,
    { id, service, method, args }: Call,
  ): Promise<void> {
    try {
      const text = await callService(service, method, args)
      this.thread.notify({ id, ok: true, text })
    } catch (error) {
      this.thread.notify({ id, ok: false, text: JSON.stringify(serviceErrorOf(error)) })
    }
  }
}

/** Only a turn or a step's first slice can find a thread cold. */
function withCode({ job, turn }: Task): Job {
  try {
    const { source, sourceMap } = (turn as Turn).loadCode()
    return { ...job, code: { source, sourceMap } }
  } catch (error) {
    throw new Breach('SandboxError', `The agent's code could not be loaded: ${messageOf(error)}`)
  }
}
