// An agent with duties waits for a change at its peer, looks at what is to do, and waits again.
// It works from the present state and not from events, so nothing is missed by a failed turn.
import type { JobReport, TurnFailure } from 'are-agents/agent'
import { dutyLimits } from '../formats/duties.ts'
import { Station } from './station.ts'

export interface Vigil {
  /** The job that waits for the next change. */
  job?: number
  mark: string
  /** What has failed lately, and whether it is still being left alone. */
  setbacks: Map<string, { count: number; isPaused: boolean }>
}

interface Vigilant {
  state: { vigil: Vigil }
  after(delayMs: number, method: 'resumed', key: string): number
  review(): Promise<void>
  resumed(key: string): Promise<void>
}

const ownTurns = 'turns'

export function newVigil(): Vigil {
  return { mark: '', setbacks: new Map() }
}

export function pause(agent: Vigilant, key: string): void {
  const { setbacks } = agent.state.vigil
  const { count = 0, isPaused = false } = setbacks.get(key) ?? {}
  if (isPaused) return
  setbacks.set(key, { count: count + 1, isPaused: true })
  const { firstPauseMs, longestPauseMs } = dutyLimits
  agent.after(Math.min(firstPauseMs * 2 ** count, longestPauseMs), 'resumed', key)
}

export function isPaused({ state }: Vigilant, key: string): boolean {
  return state.vigil.setbacks.get(key)?.isPaused ?? false
}

export function resume(agent: Vigilant, key: string): Promise<void> {
  const setback = agent.state.vigil.setbacks.get(key)
  if (setback) setback.isPaused = false
  return agent.review()
}

/** Forgets the setbacks in what is no longer to do. */
export function keepSetbacks({ state: { vigil } }: Vigilant, keys: string[]): void {
  const kept = new Set(keys)
  for (const [key, { isPaused }] of vigil.setbacks)
    if (!isPaused && !kept.has(key)) vigil.setbacks.delete(key)
}

export async function hear(agent: Vigilant, report: JobReport<string>): Promise<void> {
  const { vigil } = agent.state
  if (report.id !== vigil.job) return
  vigil.job = undefined
  // A job fails when its agent leaves.
  if ('result' in report) vigil.mark = report.result
  if (!isPaused(agent, ownTurns)) vigil.setbacks.delete(ownTurns)
  await agent.review()
}

/** The failed turn may have been the one that heard the job or ended a pause. */
export function recover(agent: Vigilant, { event }: TurnFailure): void {
  const { vigil } = agent.state
  if (event.kind === 'job' && Object(event.data).id === vigil.job) vigil.job = undefined
  const setback = event.kind === 'timer' && vigil.setbacks.get(String(event.data))
  if (setback) setback.isPaused = false
  pause(agent, ownTurns)
}

export abstract class VigilantStation<State> extends Station<State & { vigil: Vigil }> {
  abstract seeToDuties(): Promise<void>

  async review(): Promise<void> {
    await this.seeToDuties()
    const { vigil } = this.state
    vigil.job ??= await this.use('workflow').watch('changed', vigil.mark)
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
