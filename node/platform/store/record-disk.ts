import { LRUCache } from 'lru-cache'
import { freeze } from '../../../crypto/frozen.ts'
import { pack, unpackTrusted } from '../../../crypto/packing.ts'
import { storeLimits } from '../../limits.ts'
import type { Changes, Disk, KeyRange } from './disk.ts'

/** A record of `undefined` deletes its key. */
export type RecordChanges = Map<string, unknown>

/** Most reads ask whether an agent has a timer, mail or the like, and find none. */
const absent = Symbol('absent')
/** What an entry of the cache costs, besides its key and its record. */
const entryBytes = 64

/** A disk of records in place of bytes. It remembers those used lately, and writes only changes. */
export class RecordDisk {
  private readonly recent = new LRUCache<string, NonNullable<unknown>>({
    maxSize: storeLimits.cachedBytes,
  })
  /** Apart, so that one of them does not push out thousands of the others. */
  private readonly large = new LRUCache<string, NonNullable<unknown>>({
    maxSize: storeLimits.cachedLargeBytes,
  })

  constructor(private readonly disk: Disk) {}

  get(key: string): unknown {
    const known = this.recent.get(key) ?? this.large.get(key)
    if (known !== undefined) return known === absent ? undefined : known
    const bytes = this.disk.get(key)
    const record = bytes && freeze(unpackTrusted(bytes))
    this.remember(key, record, bytes)
    return record
  }

  /** Until this has resolved, the caller answers reads of these keys itself. */
  async write(records: RecordChanges): Promise<void> {
    const changes: Changes = new Map()
    for (const [key, record] of records) {
      if (this.recent.peek(key) === (record ?? absent)) continue
      const bytes = record === undefined ? undefined : pack(record)
      changes.set(key, bytes)
      this.remember(key, record, bytes)
    }
    if (changes.size > 0) await this.disk.write(changes)
  }

  scan(range: KeyRange): AsyncIterable<[string, Uint8Array]> {
    return this.disk.scan(range)
  }

  async verify(): Promise<void> {
    await this.disk.verify?.()
  }

  close(): Promise<void> {
    return this.disk.close()
  }

  private remember(key: string, record: unknown, bytes: Uint8Array | undefined): void {
    const size = entryBytes + key.length + (bytes?.length ?? 0)
    const isLarge = size > storeLimits.cachedRecordBytes
    const [right, wrong] = isLarge ? [this.large, this.recent] : [this.recent, this.large]
    right.set(key, record ?? absent, { size })
    wrong.delete(key)
  }
}
