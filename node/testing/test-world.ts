import pLimit from 'p-limit'
import { AreError } from '../errors.ts'
import { testingLimits } from '../limits.ts'
import { TestMachine } from './test-machine.ts'
import type { Pace } from './world/pace.ts'
import { World } from './world/world.ts'

const noTime = (): number => 0

/** A world in which work takes no time, and which runs one call of a test after another. */
export class TestWorld extends World {
  readonly machines: TestMachine[]
  pace: Pace = {
    scanMs: noTime,
    tickMs: noTime,
    writeMs: noTime,
    frameMs: noTime,
    dialMs: noTime,
    noticeMs: noTime,
    turnMs: () => (this.restless.turns > testingLimits.timelessTurns ? 1 : 0),
  }
  private readonly oneAtATime = pLimit(1)
  /** The turns since the last pause. */
  private restless = { turns: 0, lastAt: 0, beforeThisCall: 0 }
  private complaint: AreError | undefined

  constructor(names: readonly string[], dawn: number) {
    super()
    this.dawn = dawn
    this.machines = names.toSorted().map(name => new TestMachine(this, name))
    this.on('turnBegins', (_, { name }) => this.countTurn(name))
  }

  keepsLastBatch(): boolean {
    return false
  }

  /** Fails the call that is under way. Unlike after `fail`, the world can be run again. */
  complain(error: AreError): void {
    this.complaint ??= error
  }

  /** Does the work, and then all that follows from it without any time passing. */
  async call<T>(work: () => T | Promise<T>): Promise<T> {
    try {
      return await this.oneAtATime(async () => {
        this.restless.beforeThisCall = this.restless.turns
        const result = await work()
        await this.settle()
        this.raiseComplaint()
        return result
      })
    } catch (error) {
      // The test's own line says more than the place in the core.
      if (error instanceof AreError) Error.captureStackTrace(error)
      throw error
    }
  }

  /** Lets time pass until the condition holds, and says whether it does. */
  async waitFor(holds: () => boolean, timeoutMs: number): Promise<boolean> {
    await this.runWhile(() => !this.complaint && !holds(), timeoutMs)
    // A test that expects the failure then finds that `onError` has run.
    if (this.complaint) await this.settle()
    this.raiseComplaint()
    return holds()
  }

  /** Lets time pass until a core has done something that may need other peers. */
  async outcomeOf<T>(work: Promise<T>): Promise<T> {
    let isSettled = false
    void Promise.allSettled([work]).then(() => {
      isSettled = true
    })
    if (await this.waitFor(() => isSettled, testingLimits.waitMs)) return work
    throw new AreError('timeout', 'The peer gave no answer in an hour of simulated time.')
  }

  /** What a test has seen must be on disk, or a crash would take it back. */
  private async settle(): Promise<void> {
    await this.run(0)
    for (const { isUp, core } of this.machines) if (isUp) core.store.whenDurable(() => {})
    await this.run(0)
  }

  private raiseComplaint(): void {
    const { complaint } = this
    this.complaint = undefined
    if (complaint) throw complaint
  }

  private countTurn(agent: string): void {
    const { now } = this.timeline
    if (now - this.restless.lastAt >= testingLimits.pauseMs)
      this.restless = { turns: 0, lastAt: now, beforeThisCall: 0 }
    this.restless.lastAt = now
    if (++this.restless.turns - this.restless.beforeThisCall < testingLimits.restlessTurns) return
    const message = `${agent} never rests: there were ${testingLimits.restlessTurns} turns with no pause of ${testingLimits.pauseMs} ms. If that is meant, skip less time in one call.`
    this.complain(new AreError('timeout', message))
  }
}
