import type { Store } from './store.ts'
import { keyOf, Table } from './table.ts'

export interface Span {
  /** The index of the oldest item. */
  head: number
  /** The index that the next item will get. */
  tail: number
  bytes: number
}

/** Durable first-in, first-out queues, each with a name. Every step takes constant time. */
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
    return this.spans.get(queue) ?? { head: 0, tail: 0, bytes: 0 }
  }

  length(queue: string): number {
    const { head, tail } = this.span(queue)
    return tail - head
  }

  push(queue: string, item: T): void {
    const span = this.span(queue)
    this.items.put(keyOf(queue, span.tail), item)
    this.spans.put(queue, { ...span, tail: span.tail + 1, bytes: span.bytes + this.sizeOf(item) })
  }

  first(queue: string): T | undefined {
    return this.items.get(keyOf(queue, this.span(queue).head))
  }

  /** An emptied queue is forgotten, and counts from 0 again. */
  shift(queue: string): T | undefined {
    const span = this.span(queue)
    if (span.head === span.tail) return undefined
    const item = this.items.require(keyOf(queue, span.head))
    this.items.delete(keyOf(queue, span.head))
    const rest = { ...span, head: span.head + 1, bytes: span.bytes - this.sizeOf(item) }
    if (rest.head === rest.tail) this.spans.delete(queue)
    else this.spans.put(queue, rest)
    return item
  }

  *from(queue: string, index = 0): Iterable<T> {
    const { head, tail } = this.span(queue)
    for (let at = Math.max(head, index); at < tail; at++) yield this.items.require(keyOf(queue, at))
  }

  clear(queue: string): void {
    const { head, tail } = this.span(queue)
    for (let at = head; at < tail; at++) this.items.delete(keyOf(queue, at))
    if (head < tail) this.spans.delete(queue)
  }
}
