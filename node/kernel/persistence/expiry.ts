// When an agent's life ends. A launch is signed with a date, which may have been wrong, so hosts
// count down its length instead, and what is left of it travels with the agent.
import { z } from 'zod'
import type { Launch } from '../../../crypto/launch.ts'
import { agentLimits, second } from '../../limits.ts'
import type { PeerClock } from '../base/peer-clock.ts'

export const expirySchema = z.object({
  /** The date in the launch. A renewal has another, and starts the count anew. */
  signed: z.number(),
  /** By the host's clock. */
  at: z.number(),
  /** Set if the owner gave no lifetime. It then counts from the last turn, and ends only an idle agent. */
  idleMs: z.number().optional(),
})

export type Expiry = z.infer<typeof expirySchema>

type Terms = Pick<Launch, 'expiresAt' | 'lifetime'>

/** What to sign. With no length it is the default. */
export function lifetimeFrom(date: number, lengthMs: number | undefined): Required<Terms> {
  const ms = Math.ceil(lengthMs ?? agentLimits.lifetimeMs)
  return { expiresAt: Math.floor(date) + ms, lifetime: { ms, isDefault: lengthMs === undefined } }
}

/** `carried` is the count so far, by the clock of the peer that `shiftMs` is from. */
export function expiryUnder(
  clock: PeerClock,
  launch: Launch,
  carried?: Expiry,
  shiftMs = 0,
): Expiry | undefined {
  const { expiresAt: signed, lifetime } = launch
  if (signed === undefined) return undefined
  const idleMs = hasDefaultLifetime(launch) ? (lifetime?.ms ?? agentLimits.lifetimeMs) : undefined
  const counted = carried?.signed === signed ? carried.at + shiftMs : undefined
  const at = counted ?? (lifetime ? clock.now() + lifetime.ms : signed + shiftMs)
  return { signed, at, idleMs }
}

/** Launches of 0.2.0 and before do not say, but their dates show it. */
export function hasDefaultLifetime({ lifetime, expiresAt = 0, signedAt }: Launch): boolean {
  return lifetime?.isDefault ?? Math.abs(expiresAt - signedAt - agentLimits.lifetimeMs) < second
}
