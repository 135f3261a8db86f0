import type { Encoded } from '../../../agents/formats/turn.ts'
import type { Cancel } from '../clock.ts'
import { setRunningTimeout } from '../threads/running-timeout.ts'
import type { Answer, Call } from './sandbox.ts'
import type { TurnLimits } from './thread-messages.ts'

let lastId = 0

/** One turn's service calls, passed to the main thread in order and a few at a time. */
export class CallQueue {
  private readonly waiting: Call[] = []
  private readonly sent = new Set<number>()
  private readonly answers: Answer[] = []
  private wake: (() => void) | undefined
  private cancelTimeout: Cancel | undefined
  private isLate = false

  constructor(
    private readonly limits: TurnLimits,
    private readonly send: (call: Call) => void,
  ) {}

  get outstanding(): number {
    return this.waiting.length + this.sent.size + this.answers.length
  }

  add(service: string, method: string, args: Encoded): number {
    this.waiting.push({ id: ++lastId, service, method, args })
    return lastId
  }

  /** For a step, whose calls the main thread queues. */
  takeAll(): Call[] {
    return this.waiting.splice(0)
  }

  /** An answer for a turn that has ended is dropped. */
  receive(answer: Answer): void {
    if (!this.sent.delete(answer.id)) return
    this.answers.push(answer)
    this.wake?.()
  }

  /** Sends what may be sent, and returns the next answers: none, once `durationMs` has passed. */
  async exchange(): Promise<Answer[]> {
    if (this.isLate) return []
    this.cancelTimeout ??= setRunningTimeout(() => {
      this.isLate = true
      this.wake?.()
    }, this.limits.durationMs)
    for (const call of this.waiting.splice(0, this.limits.serviceCallsAtOnce - this.sent.size)) {
      this.sent.add(call.id)
      this.send(call)
    }
    if (this.answers.length === 0) {
      await new Promise<void>(resolve => {
        this.wake = resolve
      })
    }
    return this.answers.splice(0)
  }

  close(): void {
    this.cancelTimeout?.()
  }
}
