import { useEffect, useState } from 'preact/hooks'
import { messageOf } from '../../../../errors.ts'
import type { Coverage } from '../../../../kernel/sniffing/sniffer.ts'
import type { SniffedHop } from '../../../../kernel/sniffing/traffic.ts'
import { call } from './api.ts'

export interface Hops {
  /** The latest, oldest first. Each `id` is higher than the last. */
  recent: (SniffedHop & { id: number })[]
  dropped: number
  /** Absent until the watch has begun. */
  coverage?: Coverage | undefined
  error?: string | undefined
}

const keptHops = 100

/** Follows the hops that this user may see, while the page is on show. */
export function useHops(agent?: string): Hops {
  const [hops, setHops] = useState<Hops>({ recent: [], dropped: 0 })
  useEffect(() => {
    let leaving = new AbortController()
    let lastId = 0
    function follow(): void {
      leaving.abort()
      if (document.hidden) return
      leaving = new AbortController()
      const { signal } = leaving
      call(
        'sniff',
        { agent, only: 'hops' },
        {
          signal,
          onProgress({ traffic, dropped, coverage }) {
            const fresh = traffic.flatMap(hop =>
              hop.kind === 'hop' ? { ...hop, id: ++lastId } : [],
            )
            setHops(before => ({
              recent: [...before.recent, ...fresh].slice(-keptHops),
              dropped: before.dropped + dropped,
              coverage: coverage ?? before.coverage,
            }))
          },
        },
      ).catch(
        error => signal.aborted || setHops(before => ({ ...before, error: messageOf(error) })),
      )
    }
    follow()
    document.addEventListener('visibilitychange', follow)
    return () => {
      document.removeEventListener('visibilitychange', follow)
      leaving.abort()
    }
  }, [agent])
  return hops
}
