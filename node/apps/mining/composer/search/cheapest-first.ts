const bucketsPerUnit = 8
const lowest = -16

/** A priority queue for costs of a few dozen at most. Near ties leave in the order of arrival. */
export class CheapestFirst<Item> {
  private readonly buckets: { items: (Item | undefined)[]; next: number }[] = []
  private front = 0

  push(cost: number, item: Item): void {
    const at = Math.max(0, Math.round((cost - lowest) * bucketsPerUnit))
    this.buckets[at] ??= { items: [], next: 0 }
    this.buckets[at].items.push(item)
    this.front = Math.min(this.front, at)
  }

  /** Infinite if it is empty. */
  get leastCost(): number {
    while (this.front < this.buckets.length && !this.buckets[this.front]) this.front++
    return this.front < this.buckets.length ? this.front / bucketsPerUnit + lowest : Infinity
  }

  shift(): Item | undefined {
    const bucket = this.leastCost < Infinity ? this.buckets[this.front] : undefined
    if (!bucket) return undefined
    const item = bucket.items[bucket.next]
    bucket.items[bucket.next++] = undefined
    if (bucket.next === bucket.items.length) delete this.buckets[this.front]
    return item
  }
}
