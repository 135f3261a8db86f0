import { signedLaunch } from '../../../crypto/launch.ts'
import type { Signed } from '../../../crypto/signed.ts'
import { retentionLimits } from '../../limits.ts'
import { Retention, type RetentionParts } from '../base/retention.ts'
import type { Expiry } from './expiry.ts'

/**
 * An earlier host says how much of a lifetime is left, and could say "all" for ever. So a launch
 * gets at most one lifetime at this peer, from when the first of its agents came.
 */
export class FirstArrivals {
  private readonly launches: Retention

  constructor(private readonly parts: RetentionParts) {
    this.launches = new Retention(parts, 'first-arrival', retentionLimits.firstArrivals, () => {})
  }

  bound(launch: Signed, expiry: Expiry | undefined): Expiry | undefined {
    if (!expiry || expiry.idleMs !== undefined) return expiry
    const { name, born, lifetime, signedAt } = signedLaunch.read(launch)
    const key = `${name} ${born} ${expiry.signed}`
    const firstAt = this.launches.keptAt(key)
    if (firstAt === undefined) this.launches.keep(key)
    const latest = (firstAt ?? this.parts.clock.now()) + (lifetime?.ms ?? expiry.signed - signedAt)
    return { ...expiry, at: Math.min(expiry.at, latest) }
  }
}
