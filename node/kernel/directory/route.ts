// Where to look next for an agent. Each step follows a strictly newer position or is taken once,
// so a pursuit never loops, however stale the pointers are.
import { isNewer, type Position } from '../../../migration/position.ts'
import { directoryLimits } from '../../limits.ts'

export interface Attempt {
  visits: number
  /** The position that the agent was last not found at. */
  missedAt?: Position
  askedHome: boolean
  /** Who answered the `seek`. */
  sought?: { home: boolean; everyone: boolean }
  awaitedSighting: boolean
}

export interface Situation {
  known?: Position
  /** Whether the peer of `known` is connected. */
  reachable: boolean
  homeReachable: boolean
  /** A home hears of each launch at once, and of a child only later. */
  kind: 'desk' | 'launched' | 'child'
}

export type RouteStep =
  { kind: 'visit'; position: Position } | { kind: 'askHome' | 'seek' | 'awaitSighting' } | DeadEnd

export type DeadEnd =
  | { kind: 'ended'; position: Position }
  | { kind: 'unknown' }
  /** It may exist, but cannot be reached now. */
  | { kind: 'blocked'; position?: Position }

export const firstAttempt: Attempt = { visits: 0, askedHome: false, awaitedSighting: false }

export function nextStep(attempt: Attempt, situation: Situation): RouteStep {
  const { known, reachable, kind } = situation
  const { sought } = attempt
  const visitsAllowed = sought ? directoryLimits.visits : directoryLimits.visitsBeforeSeeking
  const isPromising = known && !known.ended && reachable && isNewer(known, attempt.missedAt)
  if (isPromising && attempt.visits < visitsAllowed) return { kind: 'visit', position: known }
  if (kind === 'desk') return known ? { kind: 'blocked', position: known } : { kind: 'unknown' }
  if (!known && !attempt.askedHome && situation.homeReachable) return { kind: 'askHome' }
  // Even an end is checked, because the name may have passed to a new agent.
  if (!sought) return { kind: 'seek' }
  if (!known) {
    const isSure = kind === 'child' ? sought.everyone : sought.home
    return { kind: isSure ? 'unknown' : 'blocked' }
  }
  if (known.ended) return { kind: 'ended', position: known }
  if (reachable && !attempt.awaitedSighting) return { kind: 'awaitSighting' }
  return { kind: 'blocked', position: known }
}
