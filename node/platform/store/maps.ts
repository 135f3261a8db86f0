import type { Store } from './store.ts'
import { keyOf, Table } from './table.ts'

export interface Ranked {
  key: string
  rank: number
}

const precedes = (one: Ranked, other: Ranked): boolean =>
  one.rank < other.rank || (one.rank === other.rank && one.key < other.key)

/**
 * Durable maps, each with a name. Unlike a table, a map can be listed synchronously, and so
 * within one atomic step, and it knows its entry of lowest rank: its keys form a binary heap.
 */
export class Maps<T> {
  private readonly sizes: Table<number>
  private readonly heap: Table<Ranked>
  private readonly slots: Table<number>
  private readonly values: Table<T>

  constructor(store: Store, name: string) {
    this.sizes = new Table(store, `${name}-size`)
    this.heap = new Table(store, `${name}-heap`)
    this.slots = new Table(store, `${name}-slot`)
    this.values = new Table(store, name)
  }

  size(map: string): number {
    return this.sizes.get(map) ?? 0
  }

  get(map: string, key: string): T | undefined {
    return this.values.get(keyOf(map, key))
  }

  /** The lowest rank, and among equal ranks the lowest key. */
  first(map: string): Ranked | undefined {
    return this.heap.get(keyOf(map, 0))
  }

  /** Of the maps that have an entry of that rank or lower. */
  async *namesWithRankUpTo(most: number): AsyncIterable<string> {
    const firstSlot = keyOf('', 0)
    for await (const [key, { rank }] of this.heap.entries()) {
      if (rank <= most && key.endsWith(firstSlot)) yield key.slice(0, -firstSlot.length)
    }
  }

  put(map: string, key: string, value: T, rank = 0): void {
    this.values.put(keyOf(map, key), value)
    const slot = this.slots.get(keyOf(map, key))
    if (slot !== undefined && this.heap.require(keyOf(map, slot)).rank === rank) return
    const size = this.size(map)
    if (slot === undefined) this.sizes.put(map, size + 1)
    this.sift(map, { key, rank }, slot ?? size, size)
  }

  delete(map: string, key: string): void {
    const slot = this.slots.get(keyOf(map, key))
    if (slot === undefined) return
    const last = this.size(map) - 1
    const moved = this.heap.require(keyOf(map, last))
    this.remove(map, key, last)
    if (last === 0) this.sizes.delete(map)
    else this.sizes.put(map, last)
    if (slot !== last) this.sift(map, moved, slot, last)
  }

  /** In an order that stays the same while the map is unchanged. */
  entries(map: string): [string, T][] {
    return this.keys(map).map(key => [key, this.values.require(keyOf(map, key))])
  }

  keys(map: string): string[] {
    return Array.from({ length: this.size(map) }, (_, at) => this.heap.require(keyOf(map, at)).key)
  }

  clear(map: string): void {
    const keys = this.keys(map)
    for (const [slot, key] of keys.entries()) this.remove(map, key, slot)
    if (keys.length > 0) this.sizes.delete(map)
  }

  private remove(map: string, key: string, slot: number): void {
    this.values.delete(keyOf(map, key))
    this.slots.delete(keyOf(map, key))
    this.heap.delete(keyOf(map, slot))
  }

  /** Moves the free slot up or down until the entry belongs in it. */
  private sift(map: string, entry: Ranked, start: number, size: number): void {
    const at = (slot: number): Ranked => this.heap.require(keyOf(map, slot))
    let free = start
    const swapWith = (slot: number): void => {
      this.place(map, at(slot), free)
      free = slot
    }
    while (free > 0 && precedes(entry, at((free - 1) >> 1))) swapWith((free - 1) >> 1)
    while (free >= start && 2 * free + 1 < size) {
      const left = 2 * free + 1
      const child = left + 1 < size && precedes(at(left + 1), at(left)) ? left + 1 : left
      if (!precedes(at(child), entry)) break
      swapWith(child)
    }
    this.place(map, entry, free)
  }

  private place(map: string, entry: Ranked, slot: number): void {
    this.heap.put(keyOf(map, slot), entry)
    this.slots.put(keyOf(map, entry.key), slot)
  }
}
