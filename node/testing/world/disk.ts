import type { Changes, Disk, KeyRange } from '../../platform/store/disk.ts'
import type { Machine } from './machine.ts'

/** Outlives its machine's crashes. Only what is in `entries` is durable. */
export class MemoryDisk implements Disk {
  entries = new Map<string, Uint8Array>()
  private inFlight: Changes | undefined

  constructor(private readonly machine: Machine) {}

  get(key: string): Uint8Array | undefined {
    return this.entries.get(key)
  }

  write(changes: Changes): Promise<void> {
    this.inFlight = changes
    return new Promise(resolve => {
      this.machine.after(this.machine.world.pace.writeMs(), () => {
        this.land(changes)
        resolve()
      })
    })
  }

  async *scan({ gte, lt }: KeyRange): AsyncIterable<[string, Uint8Array]> {
    const found = [...this.entries].filter(([key]) => key >= gte && key < lt)
    await new Promise<void>(resolve =>
      this.machine.after(this.machine.world.pace.scanMs(), resolve),
    )
    yield* found.sort(([one], [other]) => (one < other ? -1 : 1))
  }

  async close(): Promise<void> {}

  /** The batch that was being written lands whole or not at all. */
  losePower(): void {
    if (this.inFlight && this.machine.world.keepsLastBatch()) this.land(this.inFlight)
    this.inFlight = undefined
  }

  private land(changes: Changes): void {
    this.inFlight = undefined
    for (const [key, value] of changes) {
      if (value === undefined) this.entries.delete(key)
      else this.entries.set(key, value)
    }
    this.machine.world.note(() => `${this.machine.name} syncs ${changes.size} changes`)
    this.machine.world.emit('synced', this.machine, changes)
  }
}
