import { EventEmitter } from 'node:events'
import type { TurnInput, TurnOutcome } from '../../../agents/formats/turn.ts'
import { minute } from '../../limits.ts'
import type { Members } from '../../network/membership/members.ts'
import type { Turn } from '../../platform/sandbox/sandbox.ts'
import type { Changes } from '../../platform/store/disk.ts'
import type { Machine } from './machine.ts'
import { type Frame, SimulatedNetwork } from './network.ts'
import type { Pace } from './pace.ts'
import { Timeline } from './timeline.ts'

interface Happenings {
  /** A new core has been made, and has not started yet. */
  booted: [Machine]
  synced: [Machine, Changes]
  diskReplaced: [Machine]
  warned: [Machine, message: string]
  sent: [Frame]
  delivered: [Frame]
  turnBegins: [Machine, TurnInput]
  /** The sandbox has the outcome, and the core has not seen it yet. */
  turnEnds: [Machine, Turn, TurnOutcome]
}

/** A tick that is queued from a microtask runs once no microtask is left. */
export const promisesAtRest = (): Promise<void> =>
  new Promise(resolve => queueMicrotask(() => process.nextTick(resolve)))

/** Machines, their network and their time. Nothing happens in it unless it is being run. */
export abstract class World extends EventEmitter<Happenings> {
  readonly timeline = new Timeline()
  readonly network = new SimulatedNetwork(this)
  abstract readonly machines: Machine[]
  abstract pace: Pace
  /** The time of day at which the timeline begins. */
  dawn = Date.UTC(2030, 0, 1)
  steps = 0
  trace: ((line: string) => void) | undefined
  private failure: string | undefined
  private readonly realWork: Promise<unknown>[] = []

  /** Whether the batch that a crashing machine was writing reaches its disk. */
  abstract keepsLastBatch(): boolean

  othersThan(machine: Machine): Machine[] {
    return this.machines.filter(other => other !== machine)
  }

  membersFor(machine: Machine): Members {
    const all = this.machines.map(({ member }) => member)
    return {
      self: machine.member,
      isOut: false,
      all: () => all,
      get: key => all.find(member => member.key === key),
      ever: key => all.find(member => member.key === key),
      wasAdmin: key => all[0]?.key === key,
      named: name => all.find(member => member.name === name.toLowerCase()),
    }
  }

  note(line: () => string): void {
    this.trace?.(`${this.timeline.now.toFixed(2).padStart(10)}  ${line()}`)
  }

  /** Ends the run after the present step. It does not throw, because a core might catch that. */
  fail(message: string): void {
    this.note(() => `FAILED: ${message}`)
    this.failure ??= message
  }

  /** Work that takes real time. The timeline stands still until it has settled. */
  hold<T>(work: Promise<T>): Promise<T> {
    this.realWork.push(work.catch(() => {}))
    return work
  }

  async run(durationMs: number): Promise<void> {
    await this.runWhile(() => true, durationMs)
  }

  /** Stops at the very step after which the condition holds. */
  async until(holds: () => unknown, timeoutMs = 2 * minute): Promise<void> {
    await this.runWhile(() => !holds(), timeoutMs)
    if (!holds()) throw new Error(`This did not come true in ${timeoutMs} simulated ms: ${holds}`)
  }

  /** Runs until a promise of a core has settled. */
  async awaiting<T>(promise: Promise<T>, timeoutMs?: number): Promise<T> {
    let isSettled = false
    const settle = (): void => {
      isSettled = true
    }
    promise.then(settle, settle)
    await this.until(() => isSettled, timeoutMs)
    return promise
  }

  protected async runWhile(goesOn: () => boolean, durationMs: number): Promise<void> {
    const limit = this.timeline.now + durationMs
    for (;;) {
      await promisesAtRest()
      if (this.realWork.length > 0) {
        await Promise.all(this.realWork.splice(0))
        continue
      }
      if (this.failure !== undefined) throw new Error(this.failure)
      const action = goesOn() && this.timeline.advance(limit)
      if (!action) return
      this.steps++
      action()
    }
  }
}
