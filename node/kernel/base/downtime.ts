// How long a peer was off. Any one clock may be wrong, so a length counts only if two vouch for it.
import { clockLimits } from '../../limits.ts'
import { uptimeErrorMs } from '../../platform/clock.ts'

/** The time since the peer last stored its clock, by each that can tell. */
export interface Accounts {
  byDateMs: number
  /** Too little if the machine has booted since, and too much if the home is on another one. */
  byUptimeMs: number
  byMemberMs?: number | undefined
}

export interface Downtime {
  /** What ends or deletes anything goes by this. */
  provenMs: number
  /** Timers go by this: without a witness, a machine that was off is likelier than a wrong date. */
  likelyMs: number
}

export function needsWitness({ byDateMs, byUptimeMs }: Accounts): boolean {
  return Math.abs(byDateMs - byUptimeMs) > uptimeErrorMs
}

export function downtimeOf(accounts: Accounts): Downtime {
  const { byDateMs, byUptimeMs, byMemberMs = -Infinity } = accounts
  if (!needsWitness(accounts)) {
    const agreedMs = Math.max(byDateMs, byUptimeMs - uptimeErrorMs, 0)
    return { provenMs: agreedMs, likelyMs: agreedMs }
  }
  const leastMs = Math.max(Math.min(byDateMs, byUptimeMs), 0)
  const isSetBack = byDateMs < 0
  // A member that denies what both of this machine's clocks say is the one that is wrong.
  if (byMemberMs < leastMs - uptimeErrorMs)
    return { provenMs: leastMs, likelyMs: isSetBack ? byUptimeMs : byDateMs }
  const provenMs = Math.max(leastMs, Math.min(byMemberMs, Math.max(byDateMs, byUptimeMs)))
  const believedMs = Math.min(byMemberMs, clockLimits.believedDowntimeMs)
  return { provenMs, likelyMs: isSetBack ? Math.max(believedMs, provenMs) : provenMs }
}
