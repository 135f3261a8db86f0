// An agent with duties waits for a change at its peer, looks at what is to do, and waits again.
// It works from the present state and not from events, so nothing is missed by a failed turn.
import type { JobReport, TurnFailure } from 'are-agents/agent'
import { dutyLimits } from '../formats/duties.ts'
import { StationaryAgent } from './stationary-agent.ts'

export interface Watch {
  /** The job that waits for the next change. */
  job?: number
  mark: string
  /** What has failed lately, and whether it is still being left alone. */
  setbacks: Map<string, { count: number; isPaused: boolean }>
}

interface Watcher {
  /** Running agents have it stored under this key. */
  state: { vigil: Watch }
  after(delayMs: number, method: 'resumed', key: string): number
  review(): Promise<void>
  resumed(key: string): Promise<void>
}

const ownTurns = 'turns'

export function newWatch(): Watch {
  return { mark: '', setbacks: new Map() }
}

export function pause(agent: Watcher, key: string): void {
  const { setbacks } = agent.state.vigil
  const { count = 0, isPaused = false } = setbacks.get(key) ?? {}
  if (isPaused) return
  setbacks.set(key, { count: count + 1, isPaused: true })
  const { firstPauseMs, longestPauseMs } = dutyLimits
  agent.after(Math.min(firstPauseMs * 2 ** count, longestPauseMs), 'resumed', key)
}

export function isPaused({ state }: Watcher, key: string): boolean {
  return state.vigil.setbacks.get(key)?.isPaused ?? false
}

export function resume(agent: Watcher, key: string): Promise<void> {
  const setback = agent.state.vigil.setbacks.get(key)
  if (setback) setback.isPaused = false
  return agent.review()
}

/** Forgets the setbacks in what is no longer to do. */
export function keepSetbacks({ state: { vigil: watch } }: Watcher, keys: string[]): void {
  const kept = new Set(keys)
  for (const [key, { isPaused }] of watch.setbacks)
    if (!isPaused && !kept.has(key)) watch.setbacks.delete(key)
}

export async function hear(agent: Watcher, report: JobReport<string>): Promise<void> {
  const watch = agent.state.vigil
  if (report.id !== watch.job) return
  watch.job = undefined
  // A job fails when its agent leaves.
  if ('result' in report) watch.mark = report.result
  if (!isPaused(agent, ownTurns)) watch.setbacks.delete(ownTurns)
  await agent.review()
}

/** The failed turn may have been the one that heard the job or ended a pause. */
export function recover(agent: Watcher, { event }: TurnFailure): void {
  const watch = agent.state.vigil
  if (event.kind === 'job' && Object(event.data).id === watch.job) watch.job = undefined
  const setback = event.kind === 'timer' && watch.setbacks.get(String(event.data))
  if (setback) setback.isPaused = false
  pause(agent, ownTurns)
}

export abstract class WatchingAgent<State> extends StationaryAgent<State & { vigil: Watch }> {
  abstract seeToDuties(): Promise<void>

  async review(): Promise<void> {
    await this.seeToDuties()
    const watch = this.state.vigil
    watch.job ??= await this.use('workflow').watch('changed', watch.mark)
  }

  changed(report: JobReport<string>): Promise<void> {
    return hear(this, report)
  }

  resumed(key: string): Promise<void> {
    return resume(this, key)
  }

  onError(failure: TurnFailure): void {
    recover(this, failure)
  }
}
