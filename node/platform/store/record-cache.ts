import { freeze } from '../../../crypto/frozen.ts'
import { pack, unpackTrusted } from '../../../crypto/packing.ts'
import { storeLimits } from '../../limits.ts'
import type { Changes, Disk } from './disk.ts'

const unread = Symbol('unread')
/** What a cell costs, besides its key and its record. */
const cellBytes = 96
/** A trim frees more than it must, so that its walk is paid for by many reads. */
const keptShare = 0.75

/** The keys with one prefix. Each has its own map, so that a read builds and hashes no new string. */
export interface Section {
  readonly prefix: string
  readonly cells: Map<string, Cell>
}

/** One key in memory. A record of `undefined` means that it has none, as most reads find. */
export interface Cell {
  readonly section: Section
  readonly key: string
  record: unknown
  /** What the disk holds once the batches that have set out are written. */
  stored: unknown
  /** The number of the last batch that changes it. It stays in memory until that is written. */
  batch: number
  sizeBytes: number
  /** Since the last trim. */
  isUsed: boolean
}

interface Pool {
  /** The oldest first. */
  cells: Set<Cell>
  sizeBytes: number
  limitBytes: number
  /** Above the limit if the last trim found too few cells that could go. */
  trimAtBytes: number
}

function poolOf(limitBytes: number): Pool {
  return { cells: new Set(), sizeBytes: 0, limitBytes, trimAtBytes: limitBytes }
}

/** Records in place of a disk's bytes: those that have yet to be written, and those used lately. */
export class RecordCache {
  private readonly sections = new Map<string, Section>()
  private readonly small = poolOf(storeLimits.cachedBytes)
  /** Apart, so that one of them does not push out thousands of the others. */
  private readonly large = poolOf(storeLimits.cachedLargeBytes)
  private lastWritten = 0

  constructor(private readonly disk: Disk) {}

  section(prefix: string): Section {
    const section = this.sections.get(prefix) ?? { prefix, cells: new Map() }
    this.sections.set(prefix, section)
    return section
  }

  get(section: Section, key: string): unknown {
    const known = section.cells.get(key)
    if (known !== undefined && known.record !== unread) {
      known.isUsed = true
      return known.record
    }
    const bytes = this.disk.get(section.prefix + key)
    const record = bytes && freeze(unpackTrusted(bytes))
    const cell = this.cell(section, key)
    cell.record = record
    cell.stored = record
    const pool = this.resize(cell, bytes)
    if (pool.sizeBytes > pool.trimAtBytes) this.trim(pool)
    return record
  }

  /** For a change. `isNew` is the caller's word that the key has no record. */
  cell(section: Section, key: string, isNew = false): Cell {
    const known = section.cells.get(key)
    if (known) return known
    const record = isNew ? undefined : unread
    const cell = { section, key, record, stored: record, batch: 0, sizeBytes: 0, isUsed: false }
    section.cells.set(key, cell)
    this.small.cells.add(cell)
    this.resize(cell, undefined)
    return cell
  }

  /** Writes those that differ from what is stored. */
  async write(batch: number, cells: Cell[]): Promise<void> {
    const changes: Changes = new Map()
    for (const cell of cells) {
      const { section, key, record } = cell
      if (record === cell.stored) continue
      const bytes = record === undefined ? undefined : pack(record)
      changes.set(section.prefix + key, bytes)
      cell.stored = record
      this.resize(cell, bytes)
    }
    if (changes.size > 0) await this.disk.write(changes)
    this.lastWritten = batch
    for (const pool of [this.small, this.large])
      if (pool.sizeBytes > pool.limitBytes) this.trim(pool)
  }

  private poolFor({ sizeBytes }: Cell): Pool {
    return sizeBytes > storeLimits.cachedRecordBytes ? this.large : this.small
  }

  private resize(cell: Cell, bytes: Uint8Array | undefined): Pool {
    const before = this.poolFor(cell)
    before.sizeBytes -= cell.sizeBytes
    cell.sizeBytes = cellBytes + cell.key.length + (bytes?.length ?? 0)
    const pool = this.poolFor(cell)
    pool.sizeBytes += cell.sizeBytes
    if (pool !== before) {
      before.cells.delete(cell)
      pool.cells.add(cell)
    }
    return pool
  }

  /** The second-chance algorithm: a cell that was used goes to the back, and the walk meets it again. */
  private trim(pool: Pool): void {
    const keptBytes = pool.limitBytes * keptShare
    for (const cell of pool.cells) {
      if (pool.sizeBytes <= keptBytes) break
      if (cell.batch > this.lastWritten) continue
      pool.cells.delete(cell)
      if (cell.isUsed) {
        cell.isUsed = false
        pool.cells.add(cell)
      } else {
        cell.section.cells.delete(cell.key)
        pool.sizeBytes -= cell.sizeBytes
      }
    }
    pool.trimAtBytes = Math.max(pool.limitBytes, pool.sizeBytes / keptShare)
  }
}
