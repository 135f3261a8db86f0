import { availableParallelism } from 'node:os'
import pLimit, { type LimitFunction } from 'p-limit'
import { stepLimits } from '../../limits.ts'
import type { Log } from '../log.ts'
import type { OpenStep, Slice, StepStart } from './sandbox.ts'
import { SandboxThread } from './sandbox-thread.ts'
import type { TurnLimits } from './thread-messages.ts'

interface Slot {
  owner: string
  thread: SandboxThread
  /** Its steps take turns, a slice each. */
  inTurn: LimitFunction
  steps: number
  /** The CPU time that those have used. */
  cpuMs: number
  busySince?: number | undefined
  idleTimer?: NodeJS.Timeout
}

const lost: Slice = {
  ok: false,
  error: { name: 'SandboxError', message: 'Its sandbox was ended.', stack: '' },
  isLost: true,
  logs: [],
}

/** Steps have threads of their own, so that hours of work hold up no agent's turn. */
export class StepThreads {
  private slots: Slot[] = []
  private lastId = 0
  private closed = false

  constructor(
    private readonly limits: TurnLimits,
    private readonly log: Log,
  ) {}

  open({ owner, codeKey, loadCode, input }: StepStart): OpenStep {
    if (this.closed) return { advance: async () => lost, close: () => {} }
    const slot = this.slotFor(owner)
    const { thread } = slot
    const id = ++this.lastId
    let begin: StepStart['input'] | undefined = input
    let usedMs = 0
    let isClosed = false
    slot.steps++
    clearTimeout(slot.idleTimer)
    return {
      advance: (answers, { now, onTime }) =>
        slot.inTurn(async () => {
          if (!thread.isAlive || isClosed) return lost
          const job = { kind: 'slice', id, codeKey, begin, answers, now } as const
          const count = (cpuMs: number): void => {
            if (!isClosed) slot.cpuMs += cpuMs
            usedMs += cpuMs
            onTime(cpuMs)
          }
          begin = undefined
          slot.busySince = thread.hasLoaded ? performance.now() : undefined
          const slice = (await thread.perform({ job, turn: { loadCode, onTime: count } })) as Slice
          slot.busySince = undefined
          if (isClosed) thread.dropStep(id)
          return this.closed ? lost : slice
        }),
      close: () => {
        isClosed = true
        thread.dropStep(id)
        slot.cpuMs -= usedMs
        if (--slot.steps > 0) return
        const isFirst = slot === this.slots[0]
        const idleMs = isFirst ? this.limits.lastThreadIdleMs : this.limits.extraThreadIdleMs
        slot.idleTimer = setTimeout(() => thread.stop(), idleMs).unref()
      },
    }
  }

  async close(): Promise<void> {
    this.closed = true
    for (const { idleTimer } of this.slots) clearTimeout(idleTimer)
    await Promise.all(this.slots.map(({ thread }) => thread.stop()))
  }

  /** A thread's start is dear, so an owner gets another only for work that computes. */
  private slotFor(owner: string): Slot {
    this.slots = this.slots.filter(slot => slot.thread.isAlive)
    const own = this.slots.filter(slot => slot.owner === owner)
    const loadOf = ({ cpuMs, busySince }: Slot): number =>
      cpuMs + (busySince === undefined ? 0 : performance.now() - busySince)
    const [idlest] = own.toSorted((one, other) => loadOf(one) - loadOf(other))
    const mayGrow = own.length < Math.min(stepLimits.threadsPerOwner, availableParallelism())
    if (idlest && (loadOf(idlest) < stepLimits.busyThreadMs || !mayGrow)) return idlest
    const thread = new SandboxThread(this.limits, this.log)
    const slot = { owner, thread, inTurn: pLimit(1), steps: 0, cpuMs: 0 }
    this.slots.push(slot)
    return slot
  }
}
