import { EventEmitter } from 'node:events'
import type { TurnInput, TurnOutcome } from '../../../agents/formats/turn.ts'
import type { BundleExports } from '../../../agents/guest/agent-class.ts'
import type { Members } from '../../../node/core/security/members.ts'
import { minute } from '../../../node/limits.ts'
import type { Turn } from '../../../node/platform/sandbox/sandbox.ts'
import type { Changes } from '../../../node/platform/store/disk.ts'
import { Machine } from './machine.ts'
import { type Frame, SimulatedNetwork } from './network.ts'
import { type Pace, steadyPace } from './pace.ts'
import type { Random } from './random.ts'
import { Timeline } from './timeline.ts'

interface Happenings {
  /** A new core has been made, and has not started yet. */
  booted: [Machine]
  synced: [Machine, Changes]
  diskReplaced: [Machine]
  sent: [Frame]
  delivered: [Frame]
  turnBegins: [Machine, TurnInput]
  /** The sandbox has the outcome, and the core has not seen it yet. */
  turnEnds: [Machine, Turn, TurnOutcome]
}

/** A tick that is queued from a microtask runs once no microtask is left. */
const promisesAtRest = () => new Promise(resolve => queueMicrotask(() => process.nextTick(resolve)))

/** Machines, their network and their time. Nothing happens in it unless it is being run. */
export class World extends EventEmitter<Happenings> {
  readonly timeline = new Timeline()
  readonly network = new SimulatedNetwork(this)
  readonly machines: Machine[]
  pace: Pace = steadyPace()
  steps = 0
  trace: ((line: string) => void) | undefined
  private failure: string | undefined
  private readonly bundles: BundleExports[] = []

  constructor(
    readonly random: Random,
    names: string[],
    MachineKind = Machine,
  ) {
    super()
    this.machines = names.toSorted().map(name => new MachineKind(this, name))
  }

  machine(name: string): Machine {
    return this.machines.find(machine => machine.name === name)!
  }

  othersThan(machine: Machine): Machine[] {
    return this.machines.filter(other => other !== machine)
  }

  membersFor(machine: Machine): Members {
    const all = this.machines.map(({ member }) => member)
    return {
      self: machine.member,
      all: () => all,
      get: key => all.find(member => member.key === key),
      ever: key => all.find(member => member.key === key),
      named: name => all.find(member => member.name === name.toLowerCase()),
    }
  }

  /** Classes cannot be sent as bytes, so a bundle's code is a number that stands for them. */
  codeFor(exports: BundleExports): Uint8Array {
    if (!this.bundles.includes(exports)) this.bundles.push(exports)
    return Buffer.from(String(this.bundles.indexOf(exports)))
  }

  exportsOf(source: string): BundleExports {
    return this.bundles[Number(source)]
  }

  note(line: () => string): void {
    this.trace?.(`${this.timeline.now.toFixed(2).padStart(10)}  ${line()}`)
  }

  /** Ends the run after the present step. It does not throw, because a core might catch that. */
  fail(message: string): void {
    this.note(() => `FAILED: ${message}`)
    this.failure ??= message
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
    const settle = () => {
      isSettled = true
    }
    promise.then(settle, settle)
    await this.until(() => isSettled, timeoutMs)
    return promise
  }

  private async runWhile(goesOn: () => boolean, durationMs: number): Promise<void> {
    const limit = this.timeline.now + durationMs
    for (;;) {
      await promisesAtRest()
      if (this.failure !== undefined) throw new Error(this.failure)
      const action = goesOn() && this.timeline.advance(limit)
      if (!action) return
      this.steps++
      action()
    }
  }
}
