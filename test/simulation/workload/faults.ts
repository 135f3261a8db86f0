import { second } from '../../../node/limits.ts'
import type { Machine } from '../world/machine.ts'
import type { Frame } from '../world/network.ts'
import type { World } from '../world/world.ts'
import { ClockFaults } from './clock-faults.ts'

/** How strongly each kind of frame draws a fault. Ownership and confirmation hang on the first. */
const appeals = {
  ...{ data: 2, endTransfer: 2, taken: 0.6, deliver: 0.3 },
  ...{ requestToSend: 0.5, transferData: 0.5, resource: 0.5, settled: 0.1 },
  ...{ order: 1, sighted: 1, claim: 5, thaw: 5 },
  ...{ step: 0.7, stepChunks: 1, cancelSteps: 2 },
}

/** Crashes, broken streams, partitions and pauses, all of which pass, and wrong clocks. */
export class Faults {
  count = 0
  readonly clocks: ClockFaults
  private isOver = false

  constructor(
    private readonly world: World,
    private readonly isGone: (machine: Machine) => boolean,
  ) {
    this.clocks = new ClockFaults(world)
  }

  /** A hand-over lasts milliseconds, so most faults are aimed at a frame and not left to luck. */
  begin(durationMs: number): void {
    const { world } = this
    const { random, timeline, machines } = world
    const chance = random.pick([0.01, 0.03, 0.08])
    const ambush = ({ from, to, kind, content }: Frame) => {
      const appeal =
        appeals[kind === 'answer' ? (content.body.news ? 'step' : content.body.kind) : kind] ?? 0
      if (this.isOver || !random.chance(appeal * chance)) return
      const [one, other] = random.chance(0.5) ? [from, to] : [to, from]
      const spanMs = world.pace.frameMs(0) + world.pace.writeMs()
      timeline.after(random.fraction() * spanMs, () => this.strike(one, other))
    }
    world.on('sent', ambush)
    for (let left = random.between(0, 4); left > 0; left--) {
      const one = random.pick(machines)
      const other = random.pick(world.othersThan(one))
      timeline.after(random.fraction() * durationMs, () => this.strike(one, other))
    }
  }

  end(): void {
    this.isOver = true
    this.world.network.heal()
    for (const machine of this.world.machines) {
      machine.resume()
      this.start(machine)
    }
  }

  private strike(one: Machine, other: Machine): void {
    if (this.isOver) return
    const { random, network } = this.world
    this.count++
    random.weighted([
      [5, () => this.crash(one)],
      [0.5, () => this.crash(one, other)],
      [3, () => network.breakStream(one, other)],
      [2, () => this.partition(one, [other])],
      [1, () => this.partition(one, this.world.othersThan(one))],
      [0.5, () => this.clocks.slip(one)],
      [2, () => this.clocks.jump()],
      [1, () => this.pause(one)],
    ])()
  }

  private crash(...machines: Machine[]): void {
    for (const machine of machines) {
      machine.crash()
      this.clocks.whileOff(machine)
      this.later(() => this.start(machine))
    }
  }

  private partition(one: Machine, others: Machine[]): void {
    const { network } = this.world
    for (const other of others) network.cut(one, other)
    this.later(() => {
      for (const other of others) network.mend(one, other)
    })
  }

  private pause(machine: Machine): void {
    machine.pause()
    this.later(() => this.isOver || machine.resume())
  }

  private start(machine: Machine): void {
    if (this.isGone(machine)) return
    if (this.world.random.chance(0.5)) machine.boot()
    else machine.start()
  }

  private later(action: () => void): void {
    this.world.timeline.after(this.world.random.spread(5, 45 * second), action)
  }
}
