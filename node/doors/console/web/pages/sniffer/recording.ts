// It takes all traffic, so that a filter only hides. It goes on while other pages are open, so
// that one can start something there and come back.

import { messageOf } from '../../../../../errors.ts'
import type { Coverage, Sniffed } from '../../../../../kernel/sniffing/sniffer.ts'
import type { Traffic } from '../../../../../kernel/sniffing/traffic.ts'
import { Observable } from '../../observable.ts'
import { connection } from '../../peer/connection.ts'
import { follow } from '../../peer/streams.ts'

export type Recorded = Traffic & { id: number }

interface Recording {
  /** It is `broken` while it is meant to be on, and is not. */
  state: 'new' | 'on' | 'off' | 'broken'
  /** In order of time. */
  traffic: Recorded[]
  /** Lines that came too fast, and lines that had to make room. */
  dropped: number
  forgotten: number
  /** When it was off, between two stretches of recording. */
  pauses: { from: number; to: number }[]
  coverage?: Coverage | undefined
  error?: string | undefined
}

export const keptLines = 5000

const blank = { traffic: [], dropped: 0, forgotten: 0, pauses: [] }

export const recording = new Observable<Recording>({ state: 'new', ...blank })

let leaving = new AbortController()
let lastId = 0
let pausedAt: number | undefined

connection.subscribe(({ state }) => {
  if (state !== 'live' && recording.value.state === 'on') pause('broken')
  if (state === 'live' && recording.value.state === 'broken') record()
})

export function record(): void {
  leaving.abort()
  leaving = new AbortController()
  const { pauses, traffic } = recording.value
  const pauseNow = pausedAt && traffic.length > 0 ? [{ from: pausedAt, to: Date.now() }] : []
  pausedAt = undefined
  recording.patch({
    ...{ state: 'on', coverage: undefined, error: undefined },
    pauses: [...pauses, ...pauseNow],
  })
  follow('traffic', leaving.signal, take).catch(error => pause('broken', messageOf(error)))
}

export function stopRecording(): void {
  pause('off')
}

export function clearRecording(): void {
  recording.patch(blank)
}

function pause(state: 'off' | 'broken', error?: string): void {
  leaving.abort()
  pausedAt ??= Date.now()
  recording.patch({ state, error })
}

function take(batch: Sniffed): void {
  const { traffic, dropped, forgotten, coverage } = recording.value
  const all = [...traffic, ...batch.traffic.flatMap(withHop).map(one => ({ ...one, id: ++lastId }))]
  recording.patch({
    // One peer's batch may come after another's later one.
    traffic: all.sort((one, other) => one.at - other.at).slice(-keptLines),
    dropped: dropped + batch.dropped,
    forgotten: forgotten + Math.max(all.length - keptLines, 0),
    coverage: batch.coverage ?? coverage,
  })
}

/** The receiver's last word, if it is no refusal, completes a hop. */
function withHop(line: Traffic): Traffic[] {
  if (line.kind !== 'port' || line.port !== 'endTransfer' || line.refusal) return [line]
  const { at, agent, hop, from, to } = line
  return [line, { kind: 'hop', at, agent, hop, from: to, to: from }]
}
