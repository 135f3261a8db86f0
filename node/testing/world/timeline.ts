interface Entry {
  at: number
  order: number
  action?: () => void
}

const precedes = (one: Entry, other: Entry): boolean =>
  one.at < other.at || (one.at === other.at && one.order < other.order)

/** Simulated time: what is going to happen, as a binary heap. */
export class Timeline {
  now = 0
  private readonly heap: Entry[] = []
  private scheduled = 0

  after(delayMs: number, action: () => void): () => void {
    const { heap } = this
    const entry: Entry = { at: this.now + delayMs, order: this.scheduled++, action }
    let slot = heap.length
    for (; slot > 0 && precedes(entry, this.entry((slot - 1) >> 1)); slot = (slot - 1) >> 1) {
      heap[slot] = this.entry((slot - 1) >> 1)
    }
    heap[slot] = entry
    return () => {
      entry.action = undefined
    }
  }

  /** Moves time to the next action and returns it, or to `limit` if there is none by then. */
  advance(limit: number): (() => void) | undefined {
    while (this.heap.length > 0 && this.entry(0).at <= limit) {
      const { at, action } = this.shift()
      this.now = at
      if (action) return action
    }
    this.now = limit
    return undefined
  }

  private entry(slot: number): Entry {
    return this.heap[slot] as Entry
  }

  private shift(): Entry {
    const { heap } = this
    const first = this.entry(0)
    const last = heap.pop() as Entry
    if (last === first) return first
    let slot = 0
    for (let child = 1; child < heap.length; child = 2 * slot + 1) {
      if (child + 1 < heap.length && precedes(this.entry(child + 1), this.entry(child))) child++
      if (!precedes(this.entry(child), last)) break
      heap[slot] = this.entry(child)
      slot = child
    }
    heap[slot] = last
    return first
  }
}
