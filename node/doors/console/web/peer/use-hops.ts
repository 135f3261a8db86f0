import { useEffect, useState } from 'preact/hooks'
import { messageOf } from '../../../../errors.ts'
import type { Coverage } from '../../../../kernel/sniffing/sniffer.ts'
import { passes, type SniffedHop } from '../../../../kernel/sniffing/traffic.ts'
import { useObserved } from '../observable.ts'
import { connection } from './connection.ts'
import { follow } from './streams.ts'

export interface Hops {
  /** The latest, oldest first. Each `id` is higher than the last. */
  recent: (SniffedHop & { id: number })[]
  dropped: number
  /** Absent until the watch has begun. */
  coverage?: Coverage | undefined
  error?: string | undefined
}

const keptHops = 100

let lastId = 0

/** Follows the hops that this user may see, while the page is open. */
export function useHops(agent?: string): Hops {
  const [hops, setHops] = useState<Hops>({ recent: [], dropped: 0 })
  const isLive = useObserved(connection).state === 'live'
  useEffect(() => {
    if (!isLive) return
    const leaving = new AbortController()
    follow('hops', leaving.signal, ({ traffic, dropped, coverage }) => {
      const fresh = traffic.flatMap(hop =>
        hop.kind === 'hop' && passes(hop, { agent, only: 'hops' }) ? { ...hop, id: ++lastId } : [],
      )
      setHops(before => ({
        recent: [...before.recent, ...fresh].slice(-keptHops),
        dropped: before.dropped + dropped,
        coverage: coverage ?? before.coverage,
      }))
    }).catch(error => setHops(before => ({ ...before, error: messageOf(error) })))
    return () => leaving.abort()
  }, [agent, isLive])
  return isLive ? hops : { ...hops, error: undefined }
}
