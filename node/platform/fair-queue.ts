export interface Shares<Key> {
  /** How many items may run at once. */
  capacity: number
  /** Whether this key may have one more of the free slots. `running` has a key for each item. */
  mayStart?(key: Key, running: readonly Key[]): boolean
}

/** A round-robin run queue: keys take turns, and each key's items start in the order they came. */
export class FairQueue<Key, Item> {
  private readonly waiting = new Map<Key, Set<Item>>()
  private readonly running = new Map<Item, Key>()

  constructor(private readonly shares: Shares<Key>) {}

  get load(): { running: number; waiting: number } {
    const waiting = [...this.waiting.values()].reduce((sum, items) => sum + items.size, 0)
    return { running: this.running.size, waiting }
  }

  isRunning(item: Item): boolean {
    return this.running.has(item)
  }

  isWaiting(item: Item): boolean {
    return [...this.waiting.values()].some(items => items.has(item))
  }

  /** Whether an item of this key can start at once without passing one that waits. */
  isFreeFor(key: Key): boolean {
    return this.hasSlotFor(key) && ![...this.waiting.keys()].some(other => this.hasSlotFor(other))
  }

  /** An item that already waits keeps its place. */
  wait(key: Key, item: Item): void {
    this.waiting.set(key, (this.waiting.get(key) ?? new Set()).add(item))
  }

  /** Takes the next item out of the queue, if there is a slot for one. Only `start` fills the slot. */
  next(): Item | undefined {
    for (const [key, items] of this.waiting) {
      const [item] = items
      if (item === undefined || !this.hasSlotFor(key)) continue
      items.delete(item)
      // A Map keeps the order of insertion, so this moves the key to the back.
      this.waiting.delete(key)
      if (items.size > 0) this.waiting.set(key, items)
      return item
    }
    return undefined
  }

  start(key: Key, item: Item): void {
    this.running.set(item, key)
  }

  finish(item: Item): void {
    this.running.delete(item)
  }

  private hasSlotFor(key: Key): boolean {
    const { capacity, mayStart } = this.shares
    return this.running.size < capacity && (mayStart?.(key, [...this.running.values()]) ?? true)
  }
}

/** Runs async functions in the order of a `FairQueue`. */
export class FairLimit<Key> {
  private readonly queue: FairQueue<Key, () => void>

  constructor(shares: Shares<Key>) {
    this.queue = new FairQueue(shares)
  }

  /** How many functions run or wait. */
  get size(): number {
    const { running, waiting } = this.queue.load
    return running + waiting
  }

  async run<Result>(key: Key, work: () => Promise<Result>): Promise<Result> {
    const slot = Promise.withResolvers<void>()
    const begin = (): void => {
      this.queue.start(key, begin)
      slot.resolve()
    }
    this.queue.wait(key, begin)
    this.fill()
    await slot.promise
    try {
      return await work()
    } finally {
      this.queue.finish(begin)
      this.fill()
    }
  }

  private fill(): void {
    for (let begin = this.queue.next(); begin; begin = this.queue.next()) begin()
  }
}
