import { useEffect, useRef, useState } from 'preact/hooks'
import { messageOf } from '../../../../errors.ts'
import { Observable } from '../observable.ts'
import { NoAnswer } from './api.ts'
import { changes } from './connection.ts'

export interface Action {
  isBusy: boolean
  error?: string | undefined
  /** Starts at once, whatever else is under way. It never rejects: a failure becomes `error`. */
  run(work: () => Promise<unknown>): Promise<void>
}

/** Failures whose control had left the screen by the time they came. The shell shows them. */
export const lateFailures = new Observable<string[]>([])

const inDoubt =
  'No answer came from the peer, so this may or may not have been done. Look before you repeat it.'

/** For what a control does. `ActionButton`, `Confirm` and `ActionForm` have one each. */
export function useAction(): Action {
  const [running, setRunning] = useState(0)
  const [error, setError] = useState<string>()
  const isGone = useRef(false)
  useEffect(
    () => () => {
      isGone.current = true
    },
    [],
  )
  async function run(work: () => Promise<unknown>): Promise<void> {
    setRunning(count => count + 1)
    setError(undefined)
    try {
      await work()
    } catch (thrown) {
      const failure = thrown instanceof NoAnswer ? inDoubt : messageOf(thrown)
      if (isGone.current) lateFailures.set([...new Set([...lateFailures.value, failure])])
      else setError(failure)
    }
    setRunning(count => count - 1)
    // What it did at another peer makes no news here.
    changes.set(['time'])
  }
  return { isBusy: running > 0, error, run }
}
