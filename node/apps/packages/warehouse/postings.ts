/**
 * For each term, a list of whole numbers. The lists are linked through one typed array: a large
 * warehouse has millions of postings, and as objects they would take ten times the memory.
 */
export class Postings {
  private readonly lists = new Map<string, number>()
  /** For each list, the place of its latest cell. */
  private readonly heads: number[] = []
  /** A cell is a posting, and the place of the cell before it in its list. Place 0 ends a list. */
  private cells = new Uint32Array(256)
  private used = 2

  has(term: string): boolean {
    return this.lists.has(term)
  }

  add(term: string, posting: number): void {
    let list = this.lists.get(term)
    if (list === undefined) {
      list = this.heads.push(0) - 1
      this.lists.set(term, list)
    }
    if (this.used === this.cells.length) {
      const larger = new Uint32Array(this.used * 2)
      larger.set(this.cells)
      this.cells = larger
    }
    this.cells[this.used] = posting
    this.cells[this.used + 1] = this.heads[list] as number
    this.heads[list] = this.used
    this.used += 2
  }

  each(term: string, visit: (posting: number) => void): void {
    const { cells } = this
    const head = this.heads[this.lists.get(term) ?? -1] ?? 0
    for (let at = head; at > 0; at = cells[at + 1] as number) visit(cells[at] as number)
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
}
