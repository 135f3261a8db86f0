import { useEffect, useRef, useState } from 'preact/hooks'
import { AreError, messageOf } from '../../../../errors.ts'
import { call, type InputOf, type OperationName, type OutputOf } from './api.ts'
import { type Change, changes } from './connection.ts'

/** With neither a value nor an error, it is still loading. With both, the value is stale. */
export interface Answer<T> {
  value?: T | undefined
  error?: string | undefined
  /** When the value was loaded. */
  at?: number | undefined
  reload(): void
}

/** However busy the peer is, a view asks it no more often than this, and a dear question less. */
const restMs = 700
const longestRestMs = 5000

/** Calls an operation, and again whenever the peer says that one of those subjects has changed. */
export function useAnswer<Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
  subjects: Change[] = [],
): Answer<OutputOf<Name>> {
  const key = JSON.stringify([name, input])
  return useLoaded(key, subjects, signal => call(name, input, { signal }))
}

/** The last value stays on show while the next one loads. A new `key` starts a load at once. */
export function useLoaded<T>(
  key: string,
  subjects: Change[],
  load: (signal: AbortSignal, last: T | undefined) => Promise<T>,
): Answer<T> {
  const [shown, show] = useState<Omit<Answer<T>, 'reload'>>({})
  const reload = useRef(() => {})
  useEffect(() => {
    const leaving = new AbortController()
    let last: T | undefined
    let at: number | undefined
    let [isStale, isLoading, isRefused, hasFailed] = [false, false, false, false]
    reload.current = async (): Promise<void> => {
      isStale = true
      if (isLoading) return
      isLoading = true
      while (isStale && !leaving.signal.aborted) {
        isStale = false
        const askedAt = performance.now()
        try {
          last = await load(leaving.signal, last)
          at = Date.now()
          hasFailed = false
          if (!leaving.signal.aborted) show({ value: last, at })
        } catch (error) {
          hasFailed = true
          // Each refusal goes into an audit log.
          isRefused = error instanceof AreError && error.code === 'forbidden'
          if (!leaving.signal.aborted) show({ value: last, at, error: messageOf(error) })
        }
        const pauseMs = Math.min(Math.max(restMs, 2 * (performance.now() - askedAt)), longestRestMs)
        await new Promise(resolve => setTimeout(resolve, pauseMs))
      }
      isLoading = false
    }
    reload.current()
    const stop = changes.subscribe(changed => {
      const isMeant = (subject: Change): boolean =>
        subject === 'everything' ? subjects.length > 0 || hasFailed : subjects.includes(subject)
      if (!isRefused && changed.some(isMeant)) reload.current()
    })
    return () => {
      stop()
      leaving.abort()
    }
  }, [key])
  return { ...shown, reload: () => reload.current() }
}
