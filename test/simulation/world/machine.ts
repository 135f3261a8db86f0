import { backupMark } from '../../../node/kernel/management/restoration.ts'
import { Machine as BareMachine } from '../../../node/testing/world/machine.ts'
import { SimulatedDisk } from './disk.ts'
import { SimulatedSandbox } from './sandbox.ts'
import type { World } from './world.ts'

export type Backup = Map<string, Uint8Array>

/** A machine that runs agents without QuickJS, and whose disk can be replaced. */
export class Machine extends BareMachine {
  declare readonly world: World
  override readonly disk = new SimulatedDisk(this)
  readonly warnings: string[] = []

  backUp(): Backup {
    this.world.note(() => `${this.name} is backed up`)
    return new Map([...this.disk.entries, backupMark(this.now())])
  }

  /** As a snapshot or `cp` does, which leave no mark. */
  copyDisk(): Backup {
    this.world.note(() => `the disk of ${this.name} is copied`)
    return new Map(this.disk.entries)
  }

  /** Leaves the machine off, with the backup in place of all that its disk held. */
  replaceDisk(backup: Backup = new Map()): void {
    this.crash()
    this.world.note(() => `${this.name} loses its disk, and gets ${backup.size} records back`)
    this.disk.entries = new Map(backup)
    this.world.emit('diskReplaced', this)
  }

  protected fittings() {
    return { sandbox: new SimulatedSandbox(this) }
  }
}
