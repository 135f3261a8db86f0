import type { BundleExports } from '../../../agents/guest/agent-class.ts'
import { World as BareWorld } from '../../../node/testing/world/world.ts'
import { Machine } from './machine.ts'
import { decipher, type Frame } from './network.ts'
import { steadyPace } from './pace.ts'
import type { Random } from './random.ts'

/** The simulator's world, where one seed decides all that is left to chance. */
export class World extends BareWorld {
  readonly machines: Machine[]
  pace = steadyPace()
  private readonly bundles: BundleExports[] = []

  constructor(
    readonly random: Random,
    names: string[],
    MachineKind = Machine,
  ) {
    super()
    this.machines = names.toSorted().map(name => new MachineKind(this, name))
    this.on('warned', (machine, message) => (machine as Machine).warnings.push(message))
    this.on('sent', decipher)
    this.on('delivered', frame =>
      this.note(() => `${frame.to.name} gets ${(frame as Frame).label} from ${frame.from.name}`),
    )
  }

  machine(name: string): Machine {
    return this.machines.find(machine => machine.name === name)!
  }

  keepsLastBatch(): boolean {
    return this.random.chance(0.5)
  }

  /** Classes cannot be sent as bytes, so a bundle's code is a number that stands for them. */
  codeFor(exports: BundleExports): Uint8Array {
    if (!this.bundles.includes(exports)) this.bundles.push(exports)
    return Buffer.from(String(this.bundles.indexOf(exports)))
  }

  exportsOf(source: string): BundleExports {
    return this.bundles[Number(source)]
  }
}
