// It goes on while other pages are open, so that one can start something there and come back.

import { messageOf } from '../../../../../errors.ts'
import type { Coverage } from '../../../../../kernel/sniffing/sniffer.ts'
import type { Traffic, TrafficFilter } from '../../../../../kernel/sniffing/traffic.ts'
import { Observable } from '../../observable.ts'
import { call, type ProgressOf } from '../../peer/api.ts'
import { connection } from '../../peer/connection.ts'

export type Recorded = Traffic & { id: number }

interface Recording {
  state: 'new' | 'on' | 'off'
  filter: TrafficFilter
  /** In order of time. */
  traffic: Recorded[]
  dropped: number
  coverage?: Coverage | undefined
  error?: string | undefined
}

const keptLines = 2000

export const recording = new Observable<Recording>({
  state: 'new',
  filter: {},
  traffic: [],
  dropped: 0,
})

let leaving = new AbortController()
let lastId = 0

connection.subscribe(({ state }) => {
  if (state === 'signed-out' && recording.value.state === 'on') stopRecording()
  // It broke off with the peer, and its error would now be untrue.
  if (state === 'live' && recording.value.error) record(recording.value.filter)
})

export function record(filter: TrafficFilter): void {
  leaving.abort()
  leaving = new AbortController()
  const { signal } = leaving
  recording.patch({ state: 'on', filter, coverage: undefined, error: undefined })
  call('sniff', filter, { signal, onProgress: take }).catch(error => {
    if (!signal.aborted) recording.patch({ state: 'off', error: messageOf(error) })
  })
}

export function stopRecording(): void {
  leaving.abort()
  recording.patch({ state: 'off' })
}

function take(batch: ProgressOf<'sniff'>): void {
  const { traffic, dropped, coverage } = recording.value
  const all = [...traffic, ...batch.traffic.map(one => ({ ...one, id: ++lastId }))]
  recording.patch({
    // One peer's batch may come after another's later one.
    traffic: all.sort((one, other) => one.at - other.at).slice(-keptLines),
    dropped: dropped + batch.dropped,
    coverage: batch.coverage ?? coverage,
  })
}
