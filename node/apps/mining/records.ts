import { decode, encode } from '../../../agents/formats/state-codec.ts'
import type { Encoded } from '../../../agents/formats/turn.ts'
import { Maps } from '../../platform/store/maps.ts'
import type { Store } from '../../platform/store/store.ts'
import { Table } from '../../platform/store/table.ts'

const all = 'all'

/** Numbered records, of which only so many are kept. They may hold whatever an agent's state may. */
export class Records<Item extends { id: number }> {
  private readonly items: Maps<{ format: 1; item: Encoded }>
  private readonly lastId: Table<number>

  constructor(
    store: Store,
    name: string,
    private readonly keeping: { most: number; hasEnded(item: Item): boolean },
  ) {
    this.items = new Maps(store, name)
    this.lastId = new Table(store, `${name}-last`)
  }

  nextId(): number {
    return (this.lastId.get(all) ?? 0) + 1
  }

  get(id: number): Item | undefined {
    const stored = this.items.get(all, String(id))
    return stored && (decode(stored.item) as Item)
  }

  /** Newest first. */
  list(): Item[] {
    const items = this.items.entries(all).map(([, stored]) => decode(stored.item) as Item)
    return items.sort((one, other) => other.id - one.id)
  }

  put(item: Item): void {
    const { most, hasEnded } = this.keeping
    const rank = hasEnded(item) ? item.id : Number.MAX_SAFE_INTEGER
    this.items.put(all, String(item.id), { format: 1, item: encode(item) }, rank)
    if (item.id >= this.nextId()) this.lastId.put(all, item.id)
    if (this.items.size(all) > most) this.delete(Number(this.items.first(all)?.key))
  }

  /** Returns undefined if there is no such record. */
  patch(id: number, changes: Partial<Item>): Item | undefined {
    const before = this.get(id)
    const item = before && { ...before, ...changes }
    if (item) this.put(item)
    return item
  }

  delete(id: number): void {
    this.items.delete(all, String(id))
  }
}
