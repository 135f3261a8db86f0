interface Entry {
  at: number
  order: number
  action?: () => void
}

const precedes = (one: Entry, other: Entry) =>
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
    for (; slot > 0 && precedes(entry, heap[(slot - 1) >> 1]); slot = (slot - 1) >> 1) {
      heap[slot] = heap[(slot - 1) >> 1]
    }
    heap[slot] = entry
    return () => {
      entry.action = undefined
    }
  }

  /** Moves time to the next action and returns it, or to `limit` if there is none by then. */
  advance(limit: number): (() => void) | undefined {
    while (this.heap.length > 0 && this.heap[0].at <= limit) {
      const { at, action } = this.shift()
      this.now = at
      if (action) return action
    }
    this.now = limit
    return undefined
  }

  private shift(): Entry {
    const { heap } = this
    const [first] = heap
    const last = heap.pop()!
    if (last === first) return first
    let slot = 0
    for (let child = 1; child < heap.length; child = 2 * slot + 1) {
      if (child + 1 < heap.length && precedes(heap[child + 1], heap[child])) child++
      if (!precedes(heap[child], last)) break
      heap[slot] = heap[child]
      slot = child
    }
    heap[slot] = last
    return first
  }
}
