// A quick step at the present peer that asks nothing of its host has no use for a trip of its own.
// It is tried within the body's turn, and dropped at its first call: it has changed nothing by then.

import { type Note, type StepOrder, stepIdOf } from '../../formats/journey.ts'
import type { TurnInput } from '../../formats/turn.ts'
import type { BundleExports } from '../agent-class.ts'
import type { Body, BodyHost } from './body.ts'
import { enter, NativePromise } from './context.ts'
import { RunningStep } from './running-step.ts'

/** For one turn. They keep it short, and far from a turn's limits. */
const most = { ms: 10, notes: 1000, lines: 200, chars: 512 * 1024 }
/** A step that took longer is dispatched for a while, so that it holds up no other agent. */
const quickMs = 5
/**
 * That while is this many times what it took, and grows by as much with each slow trial in a row.
 * It ends, since a pause of the thread makes any step look slow.
 */
const pauseFactor = 10

/** The steps of one bundle in one sandbox. */
export class InlineSteps {
  private exports: BundleExports | undefined
  private readonly unfit = new Set<string>()
  private readonly slow = new Map<string, { factor: number; until: number }>()
  private trial: { order: StepOrder; step: RunningStep; lines: string[]; since: number } | undefined
  private turn = { since: 0, chars: 0 }

  constructor(private readonly host: BodyHost) {}

  beginTurn(): void {
    this.trial = undefined
    this.turn = { since: this.host.now(), chars: 0 }
  }

  /** Starts the body's one order, if nothing else would have to wait for it. */
  start(body: Body, { here, name, processId }: TurnInput): boolean {
    const { tape, orders, waits } = body
    const [order] = orders
    const since = this.host.now()
    if (!order || waits.size > 1 || order.peer !== here || this.unfit.has(order.exportName))
      return false
    if (order.native || order.timeoutMs !== undefined) return false
    if (since < (this.slow.get(order.exportName)?.until ?? 0)) return false
    this.turn.chars += order.input.length
    const hasRoom =
      since - this.turn.since < most.ms &&
      this.turn.chars < most.chars &&
      tape.record.notes.length < most.notes &&
      tape.lines < most.lines
    if (!hasRoom) return false

    const lines: string[] = []
    const { exportName, input, attempt, place } = order
    const callService = (): Promise<never> => {
      this.unfit.add(exportName)
      return new NativePromise(() => {})
    }
    const stepId = stepIdOf(name, processId, place)
    const step = new RunningStep(
      { exportName, input, here, attempt, stepId },
      { callService, log: line => lines.push(line) },
    )
    this.trial = { order, step, lines, since }
    enter(step)
    try {
      this.exports ??= this.host.instantiate()
      void step.run(this.exports)
    } catch {
      // Dispatched, it gives that error as its own.
      this.unfit.add(exportName)
    }
    return true
  }

  /** For when the step that was started has nothing left to run. Undefined if it must be dispatched. */
  finish(body: Body): Note | undefined {
    const { trial } = this
    if (!trial) return undefined
    this.trial = undefined
    enter(body)
    const { order, step, lines, since } = trial
    const { exportName } = order
    const { outcome } = step
    const data = outcome?.ok ? outcome.value : JSON.stringify(outcome?.error ?? null)
    const isFit = outcome && !this.unfit.has(exportName) && data.length < most.chars
    const now = this.host.now()
    if (!isFit) {
      this.unfit.add(exportName)
      return undefined
    }
    this.noteTime(exportName, now - since)
    this.turn.chars += data.length
    for (const line of lines) body.log(line)
    const endedAt = body.tape.record.now + Math.max(0, now - this.turn.since)
    return [
      outcome.ok ? 'returned' : 'threw',
      exportName,
      data,
      String(endedAt),
      String(order.attempt),
    ]
  }

  private noteTime(exportName: string, tookMs: number): void {
    if (tookMs <= quickMs) {
      this.slow.delete(exportName)
      return
    }
    const factor = pauseFactor * (this.slow.get(exportName)?.factor ?? 1)
    this.slow.set(exportName, { factor, until: this.host.now() + factor * tookMs })
  }
}
