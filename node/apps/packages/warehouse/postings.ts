const largestBlock = 128

/** A list's next block is as long as the list so far, so rare terms waste little room. */
function blockSizeAfter(count: number): number {
  return Math.min(Math.max(count, 1), largestBlock)
}

interface List {
  /** Places among the cells: of its first posting, of its next, and of its last block's end. */
  first: number
  next: number
  end: number
  count: number
}

/**
 * For each term, a list of whole numbers. A large warehouse has millions of postings, so the lists
 * lie in one typed array, as blocks. The cell after each block holds the place of the next.
 */
export class Postings {
  private readonly lists = new Map<string, List>()
  private cells = new Uint32Array(2 * largestBlock)
  private used = 0

  has(term: string): boolean {
    return this.lists.has(term)
  }

  add(term: string, posting: number): void {
    let list = this.lists.get(term)
    if (!list) {
      const first = this.allot(1)
      list = { first, next: first, end: first + 1, count: 0 }
      this.lists.set(term, list)
    } else if (list.next === list.end) {
      const size = blockSizeAfter(list.count)
      list.next = this.allot(size)
      this.cells[list.end] = list.next
      list.end = list.next + size
    }
    this.cells[list.next++] = posting
    list.count++
  }

  each(term: string, visit: (posting: number) => void): void {
    const { cells } = this
    const { first = 0, count = 0 } = this.lists.get(term) ?? {}
    for (let start = first, done = 0; done < count; ) {
      const size = Math.min(blockSizeAfter(done), count - done)
      for (let at = start; at < start + size; at++) visit(cells[at] as number)
      done += size
      start = cells[start + size] as number
    }
  }

  /** A copy, without the postings for which `change` gives undefined. */
  mapped(change: (posting: number) => number | undefined): Postings {
    const copy = new Postings()
    for (const term of this.lists.keys()) {
      this.each(term, posting => {
        const changed = change(posting)
        if (changed !== undefined) copy.add(term, changed)
      })
    }
    return copy
  }

  private allot(size: number): number {
    const start = this.used
    this.used += size + 1
    if (this.used > this.cells.length) {
      const larger = new Uint32Array(this.used * 2)
      larger.set(this.cells)
      this.cells = larger
    }
    return start
  }
}
