import type { Store } from '../../platform/store/store.ts'
import { Table } from '../../platform/store/table.ts'

/** How many numbers each counter could possibly hand out in a millisecond. */
const fastestPerMs = { starts: 0, processes: 1, transfers: 1000 }

export type Counter = keyof typeof fastestPerMs

/** Numbers that this peer never hands out twice. */
export class Counters {
  private readonly values: Table<number>

  constructor(store: Store) {
    this.values = new Table(store, 'counter')
  }

  last(counter: Counter): number {
    return this.values.get(counter) ?? 0
  }

  next(counter: Counter): number {
    const value = this.last(counter) + 1
    this.values.put(counter, value)
    return value
  }

  raise(counter: Counter, to: number): void {
    if (to > this.last(counter)) this.values.put(counter, to)
  }

  /** After a restore, passes over every number that may have been used since the backup. */
  skip(elapsedMs: number): void {
    for (const counter of Object.keys(fastestPerMs) as Counter[]) {
      this.values.put(counter, this.last(counter) + elapsedMs * fastestPerMs[counter])
    }
  }
}
