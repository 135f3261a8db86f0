import type { ComponentChildren, VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useOffset } from '../route.ts'
import { Empty } from './states.tsx'

export const pageRows = 50

interface TableProps<Row> {
  rows: Row[]
  /** By title. */
  columns: Record<string, (row: Row) => ComponentChildren>
  /** Keeps the focus on its row when rows come and go. */
  keyOf?(row: Row): string | number
  empty: ComponentChildren
  /** The name under which the address keeps its page. */
  place?: string
}

export function Table<Row>({ rows, columns, keyOf, empty, place }: TableProps<Row>): VNode {
  const [inAddress, inMemory] = [useOffset(place ?? ''), useState(0)]
  const [wanted, setOffset] = place ? inAddress : inMemory
  const offset = wanted < rows.length ? wanted : 0
  if (rows.length === 0) return <Empty>{empty}</Empty>
  const cellsOf = (row: Row): VNode[] =>
    Object.entries(columns).map(([title, cell]) => (
      <td key={title} data-title={title}>
        {cell(row)}
      </td>
    ))
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {Object.keys(columns).map(title => (
              <th key={title}>{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(offset, offset + pageRows).map((row, at) => (
            <tr key={keyOf?.(row) ?? at}>{cellsOf(row)}</tr>
          ))}
        </tbody>
      </table>
      <Pager offset={offset} total={rows.length} onChange={setOffset} />
    </div>
  )
}

interface PagerProps {
  offset: number
  total: number
  onChange(offset: number): void
}

export function Pager({ offset, total, onChange }: PagerProps): VNode | null {
  if (offset === 0 && total <= pageRows) return null
  const end = Math.min(offset + pageRows, total)
  const [first, last, all] = [Math.min(offset + 1, end), end, total].map(count =>
    count.toLocaleString('en'),
  )
  const turnTo = (next: number) => (event: Event) => {
    const list = (event.currentTarget as Element).closest('.card, main')
    if (list && list.getBoundingClientRect().top < 0) list.scrollIntoView()
    onChange(Math.max(next, 0))
  }
  return (
    <div class="pager">
      <span class="muted">
        {first}–{last} of {all}
      </span>
      <button type="button" disabled={offset === 0} onClick={turnTo(offset - pageRows)}>
        Previous
      </button>
      <button type="button" disabled={end >= total} onClick={turnTo(end)}>
        Next
      </button>
    </div>
  )
}
