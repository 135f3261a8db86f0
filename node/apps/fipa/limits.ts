import { day, KiB, MiB, second } from '../../limits.ts'

export const fipaLimits = {
  requestBytes: MiB,
  /** For the whole of a request to come in. */
  requestMs: 10 * second,
  connections: 256,
  receivers: 100,
  perSourcePerSecond: 200,
  perSecond: 500,
  /** A message counts once for each receiver, and for each so many bytes. */
  countedBytes: 2 * KiB,
  /** This long a time's messages may come at once. */
  burstMs: 5 * second,
  throttledSources: 10_000,
  postMs: 10 * second,
  /** The platforms that have written, and so can be answered. */
  callers: { count: 1000, ageMs: 30 * day },
  /** A caller's address, or the name of its platform. */
  addressChars: 256,
}
