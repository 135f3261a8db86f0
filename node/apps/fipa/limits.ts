import { day, KiB, MiB, second } from '../../limits.ts'

export const fipaLimits = {
  /** A larger request gets status 413. */
  requestBytes: MiB,
  /** For the whole of a request to come in. It then gets status 408. */
  requestMs: 10 * second,
  /** Further ones are closed. */
  connections: 256,
  /** A message with more gets status 400. */
  receivers: 100,
  /** Messages from one address. Further ones get status 429. */
  perSourcePerSecond: 200,
  /** From all addresses, likewise. */
  perSecond: 500,
  /** A message counts once for each receiver, and for each so many bytes. */
  countedBytes: 2 * KiB,
  /** This long a time's messages may come at once. */
  burstMs: 5 * second,
  throttledSources: 10_000,
  /** The wait for a platform's answer. The sender then gets a `failure` with `unconfirmed`. */
  postMs: 10 * second,
  /**
   * The platforms that have written, and so can be answered. Mail for one that is forgotten gets a
   * `failure`.
   */
  callers: { count: 1000, ageMs: 30 * day },
  /** A caller's address, or the name of its platform. */
  addressChars: 256,
}
