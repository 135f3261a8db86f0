import type { VNode } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { homeOf, localNameOf } from '../../../../../../agents/formats/names.ts'
import { counted } from '../../wording.ts'
import type { Recorded } from './recording.ts'

const mostRows = 300
const mostLanes = 24

interface DiagramProps {
  traffic: Recorded[]
  chosen: Recorded | undefined
  onChoose(line: Recorded): void
}

/** A sequence diagram. Its rows are radio buttons, so the arrow keys walk through them. */
export function Diagram({ traffic, chosen, onChoose }: DiagramProps): VNode {
  // The last line of each stretch that "Earlier" has led to.
  const [ends, setEnds] = useState<number[]>([])
  const end = traffic.findIndex(({ id }) => id === ends.at(-1)) + 1 || traffic.length
  const { rows, lanes } = latestOf(traffic.slice(0, end))
  const before = traffic[end - rows.length - 1]
  const frame = useRef<HTMLDivElement>(null)
  const isAtEnd = useRef(true)
  useLayoutEffect(() => {
    if (isAtEnd.current && frame.current) frame.current.scrollTop = frame.current.scrollHeight
  }, [rows.at(-1)?.id, rows.length])
  function noteScroll(): void {
    const { scrollHeight = 0, scrollTop = 0, clientHeight = 0 } = frame.current ?? {}
    isAtEnd.current = scrollHeight - scrollTop - clientHeight < 8
  }
  return (
    <>
      <div class="diagram" ref={frame} onScroll={noteScroll}>
        <div
          class="sheet"
          style={{ '--lanes': lanes.length }}
          role="radiogroup"
          aria-label="Traffic"
        >
          <div class="lanes">
            {lanes.map(lane => (
              <Lane key={lane} name={lane} />
            ))}
          </div>
          {rows.map(row => (
            <label key={row.id} class={`line ${row.kind}`}>
              <input
                type="radio"
                name="line"
                checked={row.id === chosen?.id}
                onChange={() => onChoose(row)}
                aria-label={`${row.from} to ${row.to}: ${labelOf(row)}`}
              />
              <time>{clockOf(row.at)}</time>
              <span class="route">
                {row.from} → {row.to}
              </span>
              <Arrow row={row} from={lanes.indexOf(row.from)} to={lanes.indexOf(row.to)} />
            </label>
          ))}
        </div>
      </div>
      <p class="muted">
        {counted(traffic.length, 'line')}. The ports of a hand-over are amber. Choose a line for its
        details.
      </p>
      {rows.length < traffic.length && (
        <div class="pager">
          <span class="muted">
            Lines {end - rows.length + 1}–{end}
          </span>
          <button
            type="button"
            disabled={!before}
            onClick={() => before && setEnds([...ends, before.id])}
          >
            Earlier
          </button>
          <button
            type="button"
            disabled={end === traffic.length}
            onClick={() => setEnds(ends.slice(0, -1))}
          >
            Later
          </button>
        </div>
      )}
    </>
  )
}

function Lane({ name }: { name: string }): VNode {
  const isPeer = !name.includes('@')
  return (
    <div class={isPeer ? 'lane of-peer' : 'lane'} title={name}>
      <strong>{isPeer ? name : localNameOf(name)}</strong>
      <span>{isPeer ? 'peer' : `@${homeOf(name)}`}</span>
    </div>
  )
}

function Arrow({ row, from, to }: { row: Recorded; from: number; to: number }): VNode {
  const direction = ['leftward', 'to-itself', 'rightward'][Math.sign(to - from) + 1]
  const isRefused =
    ('refusal' in row && row.refusal) || ('performative' in row && row.performative === 'failure')
  const style = { '--left': Math.min(from, to), '--span': Math.abs(to - from) || 0.4 }
  return (
    <span class={`arrow ${direction} ${isRefused ? 'refused' : ''}`} style={style}>
      <span>{labelOf(row)}</span>
    </span>
  )
}

function labelOf(row: Recorded): string {
  if (row.kind === 'message') return [row.performative, row.protocol].filter(Boolean).join(' · ')
  if (row.kind === 'hop') return localNameOf(row.agent)
  return row.port === 'requestToSend' ? `${row.port} · ${localNameOf(row.agent)}` : row.port
}

function clockOf(at: number): string {
  return `${new Date(at).toTimeString().slice(0, 8)}.${String(Math.floor(at % 1000)).padStart(3, '0')}`
}

/** As many of the newest lines as can be read. Peers stand on the left, and agents in order of entry. */
function latestOf(traffic: Recorded[]): { rows: Recorded[]; lanes: string[] } {
  const names = new Set<string>()
  const latest = traffic.slice(-mostRows)
  const tooOld = latest.findLastIndex(({ from, to }) => names.add(from).add(to).size > mostLanes)
  const rows = latest.slice(tooOld + 1)
  const lanesOf = (kind: Recorded['kind']): string[] => [
    ...new Set(rows.flatMap(row => (row.kind === kind ? [row.from, row.to] : []))),
  ]
  return {
    rows,
    lanes: [...lanesOf('hop').sort(), ...lanesOf('port').sort(), ...lanesOf('message')],
  }
}
