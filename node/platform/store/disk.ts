import type { Damage } from './damage.ts'

/** Keys from `gte` up to, but without, `lt`. */
export interface KeyRange {
  gte: string
  lt: string
}

export const everyKey: KeyRange = { gte: '', lt: '\u{10ffff}' }

/** A value of `undefined` deletes its key. */
export type Changes = Map<string, Uint8Array | undefined>

export interface Disk {
  get(key: string): Uint8Array | undefined
  /** Stores all of the changes or none, and resolves once they would survive a power cut. */
  write(changes: Changes): Promise<void>
  /** Reads a snapshot in key order. */
  scan(range: KeyRange): AsyncIterable<[string, Uint8Array]>
  /** Resolves if the disk finds that it is damaged. One in memory never does. */
  damaged?: Promise<Damage>
  /** Looks for damage in all that is stored, and rejects with it. */
  verify?(): Promise<void>
  close(): Promise<void>
}
