import { storeLimits } from '../../limits.ts'
import { Heaps, precedes, type Ranked } from './heaps.ts'
import type { Store } from './store.ts'
import { keyOf, Table } from './table.ts'

export type { Ranked } from './heaps.ts'

type Listed = readonly [key: string, rank: number]

/**
 * A small map's keys in order of rank, or else the size of its heap. Store formats before 3 have
 * only heaps. A heap stays one until it is empty, since a frozen agent's maps must keep their order.
 */
type Index = readonly Listed[] | number

const noKeys: Index = []
const rankedOf = ([key, rank]: Listed): Ranked => ({ key, rank })
const placeOf = (list: readonly Listed[], key: string): number =>
  list.findIndex(listed => listed[0] === key)

/**
 * Durable maps, each with a name. Unlike a table, a map can be listed synchronously, and so
 * within one atomic step, and it knows its entry of lowest rank.
 */
export class Maps<T> {
  private readonly indexes: Table<Index>
  private readonly heaps: Heaps
  private readonly values: Table<T>

  constructor(store: Store, name: string) {
    this.indexes = new Table(store, `${name}-size`)
    this.heaps = new Heaps(store, name)
    this.values = new Table(store, name)
  }

  size(map: string): number {
    const index = this.indexOf(map)
    return typeof index === 'number' ? index : index.length
  }

  get(map: string, key: string): T | undefined {
    const index = this.indexOf(map)
    const mayHave = typeof index === 'number' || placeOf(index, key) >= 0
    return mayHave ? this.values.get(keyOf(map, key)) : undefined
  }

  /** The lowest rank, and among equal ranks the lowest key. */
  first(map: string): Ranked | undefined {
    const index = this.indexOf(map)
    return typeof index === 'number' ? this.heaps.at(map, 0) : index[0] && rankedOf(index[0])
  }

  /** Of the maps that have an entry of that rank or lower. One may come twice. */
  async *namesWithRankUpTo(most: number): AsyncIterable<string> {
    for await (const [map, index] of this.indexes.entries()) {
      if (typeof index !== 'number' && index[0] && index[0][1] <= most) yield map
    }
    // In this order, a map that grows into a heap between the two scans is not missed.
    yield* this.heaps.namesWithRankUpTo(most)
  }

  put(map: string, key: string, value: T, rank = 0): void {
    const index = this.indexOf(map)
    if (typeof index === 'number') {
      this.values.put(keyOf(map, key), value)
      this.setIndex(map, index, this.heaps.put(map, index, { key, rank }))
      return
    }
    const place = placeOf(index, key)
    if (place < 0) this.values.add(keyOf(map, key), value)
    else this.values.put(keyOf(map, key), value)
    if (index[place]?.[1] === rank) return
    const list = place < 0 ? [...index] : index.toSpliced(place, 1)
    const before = list.findLastIndex(other => precedes(rankedOf(other), { key, rank }))
    list.splice(before + 1, 0, Object.freeze([key, rank] as const))
    const isSmall = list.length <= storeLimits.listedKeys
    // A sorted list is a heap already.
    if (!isSmall)
      for (const [slot, listed] of list.entries()) this.heaps.place(map, rankedOf(listed), slot)
    this.setIndex(map, index, isSmall ? list : list.length)
  }

  delete(map: string, key: string): void {
    const index = this.indexOf(map)
    const rest =
      typeof index === 'number' ? this.heaps.delete(map, index, key) : without(index, key)
    if (rest === index) return
    this.values.delete(keyOf(map, key))
    this.setIndex(map, index, rest)
  }

  /** In an order that stays the same while the map is unchanged. */
  entries(map: string): [string, T][] {
    return this.keys(map).map(key => [key, this.values.require(keyOf(map, key))])
  }

  keys(map: string): string[] {
    const index = this.indexOf(map)
    if (typeof index !== 'number') return index.map(listed => listed[0])
    return Array.from({ length: index }, (_, slot) => this.heaps.at(map, slot).key)
  }

  clear(map: string): void {
    const index = this.indexOf(map)
    if (index === noKeys) return
    const keys = this.keys(map)
    for (const key of keys) this.values.delete(keyOf(map, key))
    if (typeof index === 'number') this.heaps.clear(map, keys)
    this.indexes.delete(map)
  }

  private indexOf(map: string): Index {
    return this.indexes.get(map) ?? noKeys
  }

  private setIndex(map: string, before: Index, index: Index): void {
    if (index === before) return
    if ((typeof index === 'number' ? index : index.length) === 0) this.indexes.delete(map)
    else this.indexes.put(map, Object.freeze(index))
  }
}

function without(list: readonly Listed[], key: string): readonly Listed[] {
  const place = placeOf(list, key)
  return place < 0 ? list : list.toSpliced(place, 1)
}
