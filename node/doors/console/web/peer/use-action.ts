import { useState } from 'preact/hooks'
import { messageOf } from '../../../../errors.ts'
import { changes } from './connection.ts'

export interface Action {
  isBusy: boolean
  error?: string | undefined
  /** Does nothing while an earlier run is under way. */
  run(work: () => Promise<unknown>): Promise<void>
}

/** For what a button does. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, 'run'>>({ isBusy: false })
  async function run(work: () => Promise<unknown>): Promise<void> {
    if (state.isBusy) return
    setState({ isBusy: true })
    try {
      await work()
      setState({ isBusy: false })
    } catch (error) {
      setState({ isBusy: false, error: messageOf(error) })
    }
    // What it did at another peer makes no news here.
    changes.set(['time'])
  }
  return { ...state, run }
}
