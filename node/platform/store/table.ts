import { unpackTrusted } from '../../../crypto/packing.ts'
import type { Store } from './store.ts'

/** Joins the parts of a key. The separator sorts below every character that a name may hold. */
export function keyOf(...parts: (string | number)[]): string {
  return parts.map(part => (typeof part === 'number' ? sortable(part) : part)).join('\0')
}

function sortable(count: number): string {
  return Math.ceil(count).toString(36).padStart(11, '0')
}

/** Records of one kind, by key. They are plain data, with no `Map`, `Set` or `Date`, and frozen. */
export class Table<T> {
  private readonly prefix: string
  private last: { key: string; inStore: string } | undefined

  constructor(
    private readonly store: Store,
    name: string,
  ) {
    this.prefix = `${name}/`
  }

  get(key: string): T | undefined {
    return this.store.get(this.inStore(key)) as T | undefined
  }

  /** For a record that another record says exists. */
  require(key: string): T {
    const value = this.get(key)
    if (value === undefined) throw new Error(`The store lacks ${JSON.stringify(this.prefix + key)}`)
    return value
  }

  has(key: string): boolean {
    return this.store.get(this.inStore(key)) !== undefined
  }

  put(key: string, value: T): void {
    this.store.set(this.inStore(key), value)
  }

  delete(key: string): void {
    this.store.set(this.inStore(key), undefined)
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

  /** A step uses one key again and again, and a string that is built anew has to be hashed anew. */
  private inStore(key: string): string {
    if (this.last?.key !== key) this.last = { key, inStore: this.prefix + key }
    return this.last.inStore
  }
}
