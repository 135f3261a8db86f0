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
  private pausedAt: number | undefined
  private pausedMs = 0
  private readonly held: (() => void)[] = []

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

  /** Its timers stand still while it is paused. */
  override after(delayMs: number, action: () => void): () => void {
    const pausedBeforeMs =
      this.pausedMs + (this.world.timeline.now - (this.pausedAt ?? this.world.timeline.now))
    let isCancelled = false
    const ring = () => {
      if (isCancelled) return
      if (this.pausedAt !== undefined) this.held.push(finish)
      else if (this.pausedMs > pausedBeforeMs) finish()
      else action()
    }
    const dueAt = this.world.timeline.now + delayMs
    const finish = () => {
      if (isCancelled) return
      const leftMs = dueAt + this.pausedMs - pausedBeforeMs - this.world.timeline.now
      cancel = this.after(Math.max(leftMs, 0), action)
    }
    let cancel = super.after(delayMs, ring)
    return () => {
      isCancelled = true
      cancel()
    }
  }

  /** As when a lid is closed: nothing runs and no frame passes, while the date and the uptime go on. */
  pause(): void {
    if (!this.isUp || this.pausedAt !== undefined) return
    this.world.note(() => `${this.name} is paused`)
    this.pausedAt = this.world.timeline.now
    this.world.network.isolate(this)
  }

  resume(): void {
    if (this.pausedAt === undefined) return
    this.world.note(() => `${this.name} goes on`)
    this.pausedMs += this.world.timeline.now - this.pausedAt
    this.pausedAt = undefined
    for (const finish of this.held.splice(0)) finish()
    for (const other of this.world.othersThan(this)) this.world.network.mend(this, other)
  }

  override crash(): void {
    super.crash()
    this.held.length = 0
    this.resume()
  }

  /** The date and the uptime move on, and no timer notices. Other machines do not see that time pass. */
  sleep(durationMs: number): void {
    this.sleptMs += durationMs
  }

  /** Starts the peer on a machine that has just booted, and so cannot tell how long it was off. */
  boot(): void {
    if (this.isUp) return
    this.bootedAt = Math.floor(this.world.timeline.now + this.sleptMs)
    this.start()
  }

  protected fittings() {
    return { sandbox: new SimulatedSandbox(this) }
  }
}
