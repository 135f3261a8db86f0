import { unpackTrusted } from '../../../crypto/packing.ts'
import type { Changes } from '../../../node/platform/store/disk.ts'
import { MemoryDisk } from '../../../node/testing/world/disk.ts'

/** A disk that a test can read and break. */
export class SimulatedDisk extends MemoryDisk {
  /** While set, every write fails with it. */
  fault: string | undefined

  get sizeBytes(): number {
    return [...this.entries].reduce((sum, [key, value]) => sum + key.length + value.length, 0)
  }

  override write(changes: Changes): Promise<void> {
    return this.fault ? Promise.reject(new Error(this.fault)) : super.write(changes)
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
}
