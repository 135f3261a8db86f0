import { firstWhere } from './dictionary.ts'

export type Column = 0 | 1 | 2
export type Span = [from: number, to: number]

/** Triples as rows of three term ids. Lookups need them sorted, from the first column on. */
export class Rows {
  constructor(readonly cells: Uint32Array) {}

  get length(): number {
    return this.cells.length / 3
  }

  at(row: number, column: number): number {
    return this.cells[row * 3 + column] as number
  }

  /** The rows that begin with these ids. */
  span(ids: number[]): Span {
    let from = 0
    let to = this.length
    for (let column = 0; column < ids.length; column++) {
      const id = ids[column] as number
      from = firstWhere(from, to, row => this.at(row, column) >= id)
      to = firstWhere(from, to, row => this.at(row, column) > id)
    }
    return [from, to]
  }

  /** The distinct ids that follow these, without a walk over their rows. */
  after(ids: number[]): number[] {
    const found: number[] = []
    let [from, to] = this.span(ids)
    while (from < to) {
      const id = this.at(from, ids.length)
      found.push(id)
      from = firstWhere(from, to, row => this.at(row, ids.length) > id)
    }
    return found
  }

  /** A sorted copy whose columns are these, in this order. */
  sortedAs(columns: [Column, Column, Column], terms: number): Rows {
    let order: Uint32Array = new Uint32Array(this.length).map((_, row) => row)
    for (const column of columns.toReversed()) order = this.countingSort(order, column, terms)
    const cells = new Uint32Array(this.cells.length)
    let cell = 0
    for (const row of order) for (const column of columns) cells[cell++] = this.at(row, column)
    return new Rows(cells)
  }

  /** For sorted rows. */
  withoutRepeats(): Rows {
    const cells = new Uint32Array(this.cells.length)
    let cell = 0
    for (let row = 0; row < this.length; row++) {
      const isSame = (column: Column): boolean => this.at(row, column) === this.at(row - 1, column)
      if (row > 0 && isSame(2) && isSame(1) && isSame(0)) continue
      for (let column = 0; column < 3; column++) cells[cell++] = this.at(row, column)
    }
    return new Rows(cells.subarray(0, cell))
  }

  private countingSort(order: Uint32Array, column: Column, terms: number): Uint32Array {
    const ends = new Uint32Array(terms)
    for (let row = 0; row < order.length; row++) (ends[this.at(row, column)] as number)++
    for (let id = 1; id < terms; id++) (ends[id] as number) += ends[id - 1] as number
    const sorted = new Uint32Array(order.length)
    for (let place = order.length - 1; place >= 0; place--) {
      const row = order[place] as number
      sorted[--(ends[this.at(row, column)] as number)] = row
    }
    return sorted
  }
}
