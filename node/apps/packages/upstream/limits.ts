import { MiB, minute, second } from '../../../limits.ts'

export const upstreamLimits = {
  /** While a request is open, the upstream is pinged whenever it has been silent for this long. */
  suspicionMs: 0.5 * second,
  /** With no answer to a ping by then, it is down, and every open request fails. */
  pingMs: 2 * second,
  /** A late answer within this still shows that it is back. */
  latePingMs: 10 * second,
  retryMs: 3 * second,
  /** How long a package that peers hold waits for the upstream's other versions. */
  optionalMs: 5 * second,
  /** An upstream that has not answered its first ping by then is not waited for. */
  unprovenMs: 0.5 * second,
  packumentMs: minute,
  tarballMs: 10 * minute,
  /** Further downloads wait their turn. */
  downloadsAtOnce: 16,
  packumentBytes: 64 * MiB,
  /** Its answers are reused for this long, and the oldest go first past `keptBytes`. */
  keptMs: minute,
  keptBytes: 32 * MiB,
} as const
