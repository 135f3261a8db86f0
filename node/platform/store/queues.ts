import type { Store } from './store.ts'
import { keyOf, Table } from './table.ts'

export interface Span {
  /** The index of the oldest item. */
  head: number
  /** The index that the next item will get. */
  tail: number
  bytes: number
  /** How many items between the two were removed. The one at the head never is. */
  holes?: number
}

export interface Total {
  items: number
  bytes: number
}

const emptySpan: Span = Object.freeze({ head: 0, tail: 0, bytes: 0 })

export const lengthOf = ({ head, tail, holes = 0 }: Span): number => tail - head - holes

/** Durable first-in, first-out queues, each with a name. Every step takes constant time on average. */
export class Queues<T> {
  private readonly spans: Table<Span>
  private readonly items: Table<T>

  constructor(
    store: Store,
    name: string,
    private readonly sizeOf: (item: NoInfer<T>) => number,
  ) {
    this.spans = new Table(store, `${name}-span`)
    this.items = new Table(store, name)
  }

  span(queue: string): Span {
    return this.spans.get(queue) ?? emptySpan
  }

  length(queue: string): number {
    return lengthOf(this.span(queue))
  }

  /** Of the queues that hold something. */
  async *names(): AsyncIterable<string> {
    for await (const [name] of this.spans.entries()) yield name
  }

  /** Over all queues. An empty one has no record, so it costs nothing. */
  async total(): Promise<Total> {
    const total = { items: 0, bytes: 0 }
    for await (const [, span] of this.spans.entries()) {
      total.items += lengthOf(span)
      total.bytes += span.bytes
    }
    return total
  }

  push(queue: string, item: T): void {
    const { head, tail, bytes, holes } = this.span(queue)
    this.items.add(keyOf(queue, tail), item)
    this.setSpan(queue, { head, tail: tail + 1, bytes: bytes + this.sizeOf(item), holes })
  }

  first(queue: string): T | undefined {
    const span = this.spans.get(queue)
    return span && this.items.get(keyOf(queue, span.head))
  }

  at(queue: string, index: number): T | undefined {
    return this.items.get(keyOf(queue, index))
  }

  shift(queue: string): T | undefined {
    return this.remove(queue, this.span(queue).head)
  }

  /** Takes items from the front for as long as they fit, with one change of the span. */
  shiftWhile(queue: string, fits: (item: T, taken: number) => boolean): T[] {
    let { head, tail, bytes, holes = 0 } = this.span(queue)
    const taken: T[] = []
    for (; head < tail; head++) {
      const key = keyOf(queue, head)
      const item = this.items.get(key)
      if (item === undefined) holes--
      else if (fits(item, taken.length)) {
        this.items.delete(key)
        bytes -= this.sizeOf(item)
        taken.push(item)
      } else break
    }
    if (taken.length > 0) this.setSpan(queue, { head, tail, bytes, holes })
    return taken
  }

  /** The other items keep their indexes. An emptied queue is forgotten, and counts from 0 again. */
  remove(queue: string, index: number): T | undefined {
    const item = this.at(queue, index)
    if (item === undefined) return undefined
    this.items.delete(keyOf(queue, index))
    const span = this.span(queue)
    let { head, holes = 0 } = span
    if (index === head) head++
    else holes++
    for (; holes > 0 && !this.items.has(keyOf(queue, head)); holes--) head++
    this.setSpan(queue, { head, tail: span.tail, bytes: span.bytes - this.sizeOf(item), holes })
    return item
  }

  *from(queue: string, index = 0): Iterable<T> {
    const { head, tail, holes } = this.span(queue)
    for (let at = Math.max(head, index); at < tail; at++) {
      const item = holes ? this.at(queue, at) : this.items.require(keyOf(queue, at))
      if (item !== undefined) yield item
    }
  }

  clear(queue: string): void {
    const { head, tail } = this.span(queue)
    for (let at = head; at < tail; at++) this.items.delete(keyOf(queue, at))
    if (head < tail) this.spans.delete(queue)
  }

  private setSpan(queue: string, { head, tail, bytes, holes }: Span): void {
    if (head === tail) this.spans.delete(queue)
    else if (holes) this.spans.put(queue, { head, tail, bytes, holes })
    // The store need not copy what is frozen.
    else this.spans.put(queue, Object.freeze({ head, tail, bytes }))
  }
}
