import { unpackTrusted } from '../../../crypto/packing.ts'
import type { Section } from './record-cache.ts'
import type { Store } from './store.ts'

/** Joins the parts of a key. The separator sorts below every character that a name may hold. */
export function keyOf(...parts: (string | number)[]): string {
  let key: string | undefined
  for (const part of parts) {
    const text = typeof part === 'number' ? sortable(part) : part
    key = key === undefined ? text : `${key}\0${text}`
  }
  return key ?? ''
}

function sortable(count: number): string {
  return Math.ceil(count).toString(36).padStart(11, '0')
}

/** Records of one kind, by key. They are plain data, with no `Map`, `Set` or `Date`, and frozen. */
export class Table<T> {
  private readonly prefix: string
  private readonly section: Section

  constructor(
    private readonly store: Store,
    name: string,
  ) {
    this.prefix = `${name}/`
    this.section = store.section(this.prefix)
  }

  get(key: string): T | undefined {
    return this.store.get(key, this.section) as T | undefined
  }

  /** For a record that another record says exists. */
  require(key: string): T {
    const value = this.get(key)
    if (value === undefined) throw new Error(`The store lacks ${JSON.stringify(this.prefix + key)}`)
    return value
  }

  has(key: string): boolean {
    return this.store.get(key, this.section) !== undefined
  }

  put(key: string, value: T): void {
    this.store.set(key, value, this.section)
  }

  /** For a key that is known to have no record. If it is deleted in the same batch, the disk sees neither. */
  add(key: string, value: T): void {
    this.store.set(key, value, this.section, true)
  }

  delete(key: string): void {
    this.store.set(key, undefined, this.section)
  }

  async *entries(from = '', before = '\u{10ffff}'): AsyncIterable<[string, T]> {
    const range = { gte: this.prefix + from, lt: this.prefix + before }
    for await (const [key, bytes] of this.store.scan(range)) {
      yield [key.slice(this.prefix.length), unpackTrusted(bytes) as T]
    }
  }

  /** The records whose key was made by `keyOf(group, ...)`. */
  within(group: string): AsyncIterable<[string, T]> {
    return this.entries(`${group}\0`, `${group}\u0001`)
  }
}
