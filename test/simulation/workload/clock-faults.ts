import { day, hour, second } from '../../../node/limits.ts'
import type { Machine } from '../world/machine.ts'
import type { World } from '../world/world.ts'

const errorsMs = [10 * second, 70 * second, hour, 365 * day].flatMap(ms => [ms, -ms])

/** One machine's date may be anything at any time. The others' only slip a little. */
export class ClockFaults {
  /** How far the others have jumped in all. Two wrong clocks can vouch for each other by that much. */
  slippedMs = 0
  private readonly erratic: Machine
  private errorMs = 0

  constructor(private readonly world: World) {
    this.erratic = world.random.pick(world.machines)
  }

  /** For good, or for some seconds. The machine may be off. */
  jump(): void {
    const { random, timeline } = this.world
    this.setError(random.pick(errorsMs))
    if (random.chance(0.5)) timeline.after(random.spread(100, 8000), () => this.setError(0))
  }

  slip(machine: Machine): void {
    const jumpMs = this.world.random.pick([-20, -10, 10, 70]) * second
    if (machine !== this.erratic) this.slippedMs += Math.abs(jumpMs)
    this.move(machine, jumpMs)
  }

  whileOff(machine: Machine): void {
    if (machine === this.erratic && this.world.random.chance(0.4)) this.jump()
  }

  private setError(errorMs: number): void {
    this.move(this.erratic, errorMs - this.errorMs)
    this.errorMs = errorMs
  }

  private move(machine: Machine, jumpMs: number): void {
    this.world.note(() => `the clock of ${machine.name} jumps by ${jumpMs} ms`)
    machine.skewMs += jumpMs
  }
}
