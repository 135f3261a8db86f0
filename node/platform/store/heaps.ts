import type { Store } from './store.ts'
import { keyOf, Table } from './table.ts'

export interface Ranked {
  key: string
  rank: number
}

export const precedes = (one: Ranked, other: Ranked): boolean =>
  one.rank < other.rank || (one.rank === other.rank && one.key < other.key)

/** The keys of large maps, as binary heaps with a record for each slot. The caller keeps their sizes. */
export class Heaps {
  private readonly entries: Table<Ranked>
  private readonly slots: Table<number>

  constructor(store: Store, name: string) {
    this.entries = new Table(store, `${name}-heap`)
    this.slots = new Table(store, `${name}-slot`)
  }

  at(heap: string, slot: number): Ranked {
    return this.entries.require(keyOf(heap, slot))
  }

  async *namesWithRankUpTo(most: number): AsyncIterable<string> {
    const firstSlot = keyOf('', 0)
    for await (const [key, { rank }] of this.entries.entries()) {
      if (rank <= most && key.endsWith(firstSlot)) yield key.slice(0, -firstSlot.length)
    }
  }

  /** Returns the new size, as `delete` does. */
  put(heap: string, size: number, entry: Ranked): number {
    const slot = this.slots.get(keyOf(heap, entry.key))
    if (slot === undefined || this.at(heap, slot).rank !== entry.rank)
      this.sift(heap, entry, slot ?? size, size)
    return slot === undefined ? size + 1 : size
  }

  delete(heap: string, size: number, key: string): number {
    const slot = this.slots.get(keyOf(heap, key))
    if (slot === undefined) return size
    const last = size - 1
    const moved = this.at(heap, last)
    this.remove(heap, key, last)
    if (slot !== last) this.sift(heap, moved, slot, last)
    return last
  }

  /** `keys` are in the order of their slots. */
  clear(heap: string, keys: readonly string[]): void {
    for (const [slot, key] of keys.entries()) this.remove(heap, key, slot)
  }

  place(heap: string, entry: Ranked, slot: number): void {
    this.entries.put(keyOf(heap, slot), entry)
    this.slots.put(keyOf(heap, entry.key), slot)
  }

  private remove(heap: string, key: string, slot: number): void {
    this.slots.delete(keyOf(heap, key))
    this.entries.delete(keyOf(heap, slot))
  }

  /** Moves the free slot up or down until the entry belongs in it. */
  private sift(heap: string, entry: Ranked, start: number, size: number): void {
    const at = (slot: number): Ranked => this.at(heap, slot)
    let free = start
    const swapWith = (slot: number): void => {
      this.place(heap, at(slot), free)
      free = slot
    }
    while (free > 0 && precedes(entry, at((free - 1) >> 1))) swapWith((free - 1) >> 1)
    while (free >= start && 2 * free + 1 < size) {
      const left = 2 * free + 1
      const child = left + 1 < size && precedes(at(left + 1), at(left)) ? left + 1 : left
      if (!precedes(at(child), entry)) break
      swapWith(child)
    }
    this.place(heap, entry, free)
  }
}
