import { closeSync, fstatSync, openSync } from 'node:fs'
import { setImmediate } from 'node:timers/promises'
import { storeLimits } from '../../../limits.ts'
import { Damage } from '../damage.ts'
import { inFile } from './inspection.ts'
import { fileName } from './manifest.ts'
import { checkTable } from './table-file.ts'

interface Held {
  name: string
  fd: number
  sizeBytes: number
  changedAt: number
}

/**
 * Checks the tables of an open store, since a record's own checksum cannot show that it is hidden.
 * Compaction copies damage under new checksums, so each table is held open and checked once more
 * after LevelDB has deleted it.
 */
export class Scrubber {
  /** The one that was checked longest ago comes first. */
  private readonly live = new Map<string, Held>()
  private readonly retired: Held[] = []
  private lookedAt = performance.now()
  private scrubbedAt = performance.now()
  private isDraining = false

  constructor(
    private readonly folder: string,
    /** LevelDB's property `leveldb.sstables`. */
    private readonly listing: () => string,
    private readonly onDamage: (damage: Damage) => void,
  ) {
    this.look()
  }

  /** Called before each use of the store, so a peer at rest reads nothing. */
  tick(): void {
    const now = performance.now()
    if (now - this.lookedAt < storeLimits.tableLookMs) return
    this.lookedAt = now
    this.look()
    const [oldest] = this.live.values()
    if (oldest && now - this.scrubbedAt >= storeLimits.tableScrubMs) {
      this.scrubbedAt = now
      this.scrub(oldest)
    }
    if (this.retired.length > 0 && !this.isDraining) void this.drain()
  }

  async checkAll(): Promise<void> {
    this.look()
    for (const table of [...this.live.values()]) {
      if (this.live.has(table.name)) this.scrub(table)
      await setImmediate()
    }
    await this.drain()
  }

  /** Once LevelDB has closed, and compacts no more. */
  async close(): Promise<void> {
    for (const table of this.live.values()) {
      if (fstatSync(table.fd).nlink === 0) this.retired.push(table)
      else closeSync(table.fd)
    }
    this.live.clear()
    await this.drain()
  }

  private list(): Map<string, number> {
    const lines = [...this.listing().matchAll(/^ (\d+):(\d+)\[/gm)]
    return new Map(lines.map(([, number, size]) => [fileName(Number(number), 'ldb'), Number(size)]))
  }

  private look(): void {
    const listed = this.list()
    for (const table of [...this.live.values()]) {
      if (!listed.has(table.name)) {
        this.live.delete(table.name)
        this.retired.push(table)
        continue
      }
      // A table is never written again, so another program has been at this one.
      const { mtimeMs, nlink } = fstatSync(table.fd)
      if (mtimeMs !== table.changedAt) this.scrub({ ...table, changedAt: mtimeMs })
      if (nlink === 0 && this.list().has(table.name))
        this.onDamage(new Damage(this.folder, `${table.name} is missing`))
    }
    for (const [name, sizeBytes] of listed) if (!this.live.has(name)) this.hold(name, sizeBytes)
  }

  private hold(name: string, sizeBytes: number): void {
    try {
      const fd = inFile(this.folder, name, path => openSync(path, 'r'))
      this.live.set(name, { name, fd, sizeBytes, changedAt: fstatSync(fd).mtimeMs })
    } catch (error) {
      // Compaction may have just retired it. After any other failure the next look tries again.
      if (error instanceof Damage && this.list().has(name)) this.onDamage(error)
    }
  }

  private scrub(table: Held): void {
    this.live.delete(table.name)
    this.live.set(table.name, table)
    this.check(table)
  }

  private async drain(): Promise<void> {
    this.isDraining = true
    while (this.retired.length > 0) {
      await setImmediate()
      const table = this.retired.shift()
      if (!table) break
      this.check(table)
      closeSync(table.fd)
    }
    this.isDraining = false
  }

  private check({ name, fd, sizeBytes }: Held): void {
    try {
      inFile(this.folder, name, () => checkTable(fd, sizeBytes))
    } catch (error) {
      // A read that fails for a passing reason, such as a lack of memory, says nothing of the table.
      if (error instanceof Damage) this.onDamage(error)
    }
  }
}
