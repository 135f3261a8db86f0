import type { Store } from './store.ts'
import { keyOf, Table } from './table.ts'

/**
 * Durable maps, each with a name. Unlike a table, a map can be listed synchronously, and so
 * within one atomic step: its keys also fill numbered slots, without holes.
 */
export class Maps<T> {
  private readonly sizes: Table<number>
  private readonly slots: Table<string>
  private readonly items: Table<{ slot: number; value: T }>

  constructor(store: Store, name: string) {
    this.sizes = new Table(store, `${name}-size`)
    this.slots = new Table(store, `${name}-slot`)
    this.items = new Table(store, name)
  }

  size(map: string): number {
    return this.sizes.get(map) ?? 0
  }

  get(map: string, key: string): T | undefined {
    return this.items.get(keyOf(map, key))?.value
  }

  put(map: string, key: string, value: T): void {
    let slot = this.items.get(keyOf(map, key))?.slot
    if (slot === undefined) {
      slot = this.size(map)
      this.sizes.put(map, slot + 1)
      this.slots.put(keyOf(map, slot), key)
    }
    this.items.put(keyOf(map, key), { slot, value })
  }

  delete(map: string, key: string): void {
    const slot = this.items.get(keyOf(map, key))?.slot
    if (slot === undefined) return
    const last = this.size(map) - 1
    if (slot !== last) {
      const moved = this.slots.require(keyOf(map, last))
      this.slots.put(keyOf(map, slot), moved)
      this.items.put(keyOf(map, moved), { ...this.items.require(keyOf(map, moved)), slot })
    }
    this.items.delete(keyOf(map, key))
    this.slots.delete(keyOf(map, last))
    if (last === 0) this.sizes.delete(map)
    else this.sizes.put(map, last)
  }

  entries(map: string): [string, T][] {
    return Array.from({ length: this.size(map) }, (_, slot) => {
      const key = this.slots.require(keyOf(map, slot))
      return [key, this.items.require(keyOf(map, key)).value]
    })
  }

  clear(map: string): void {
    for (const [key] of this.entries(map).reverse()) this.delete(map, key)
  }
}
