import { unpackTrusted } from '../../../crypto/packing.ts'
import type { Changes, Disk, KeyRange } from '../../../node/platform/store/disk.ts'
import type { Machine } from './machine.ts'

/** Outlives its machine's crashes. Only what is in `entries` is durable. */
export class SimulatedDisk implements Disk {
  entries = new Map<string, Uint8Array>()
  /** While set, every write fails with it. */
  fault: string | undefined
  private inFlight: Changes | undefined

  constructor(private readonly machine: Machine) {}

  get sizeBytes(): number {
    return [...this.entries].reduce((sum, [key, value]) => sum + key.length + value.length, 0)
  }

  get(key: string): Uint8Array | undefined {
    return this.entries.get(key)
  }

  write(changes: Changes): Promise<void> {
    if (this.fault) return Promise.reject(new Error(this.fault))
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
    await new Promise<void>(resolve => this.machine.after(0.1, resolve))
    yield* found.sort(([one], [other]) => (one < other ? -1 : 1))
  }

  async close(): Promise<void> {}

  /** The batch that was being written lands whole or not at all. */
  losePower(): void {
    if (this.inFlight && this.machine.world.random.chance(0.5)) this.land(this.inFlight)
    this.inFlight = undefined
  }

  /** A durable record, by its key with the table's name in front. */
  record(key: string): any {
    const bytes = this.entries.get(key)
    return bytes && unpackTrusted(bytes)
  }

  /** The keys of a table's durable records, without the table's name. */
  keysIn(table: string): string[] {
    const prefix = `${table}/`
    const keys = [...this.entries.keys()].filter(key => key.startsWith(prefix))
    return keys.map(key => key.slice(prefix.length))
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
