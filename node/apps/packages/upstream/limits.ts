import { MiB, minute, second } from '../../../limits.ts'

export const upstreamLimits = {
  /** While a request is open, the upstream is pinged whenever it has been silent for this long. */
  suspicionMs: 0.5 * second,
  /** With no answer to a ping by then, it is down, and every open request fails. */
  pingMs: 2 * second,
  /** A late answer within this still shows that it is back. */
  latePingMs: 10 * second,
  pingAgainMs: 3 * second,
  /**
   * A request that fails in passing is made again after each of these pauses. The client then gets
   * status 503.
   */
  retryPausesMs: [100, 400, 1500],
  /** A longer `Retry-After` is passed on to the client, and not waited for. */
  retryAfterMs: 30 * second,
  /** However long a registry asks to be left alone, it is asked again after this. */
  holdOffMs: 10 * minute,
  /**
   * How long a package that peers hold waits for the upstream's other versions. Then only the
   * peers' versions are listed, with a notice.
   */
  optionalMs: 10 * second,
  /** An upstream that has not answered its first ping by then is not waited for. */
  unprovenMs: 1.5 * second,
  /** A project's own registry that is silent for this long is left out of that `add`. */
  reachMs: 10 * second,
  silenceMs: 30 * second,
  /**
   * For its list of one name. Past this or `packumentBytes`, the client gets a 503 with the cause.
   */
  packumentMs: 2 * minute,
  /** Likewise for a tarball. */
  tarballMs: 10 * minute,
  /** Further downloads wait their turn. */
  downloadsAtOnce: 16,
  connections: 64,
  packumentBytes: 128 * MiB,
  auditBytes: 16 * MiB,
  /** Its answers are reused for this long, and the oldest go first past `keptBytes`. */
  keptMs: minute,
  keptBytes: 32 * MiB,
} as const
