import { MiB, minute, second } from '../../../limits.ts'

export const copyLimits = {
  /** The files and folders of one copy, whose list the source holds in memory. More are refused. */
  entries: 200_000,
  /** Files that the two ends compare in one round trip. */
  pageEntries: 256,
  /** Of what was skipped, this many are named and the rest counted. */
  skippedPaths: 20,
  /** What is read, sent and written at a time. */
  blockBytes: MiB,
  /** Blocks that are sent and not yet written. The source then waits. */
  windowBlocks: 8,
  /** A large file is flushed as it grows, so that little is left for the end. */
  flushBytes: 16 * MiB,
  /** Copies that this peer has asked for. Further ones wait. */
  askedAtOnce: 4,
  /** Sources that are offered and not yet pulled. The oldest is dropped, and its copy asks again. */
  tickets: 1024,
  /** How long such an offer stands. */
  ticketMs: 5 * minute,
  /** The shortest time between two reports of progress. */
  progressMs: 100,
  /** How long a copy tries to go on after a break. It then fails, and keeps what has arrived. */
  patienceMs: 30 * second,
  /** The pause between those tries. */
  retryMs: 250,
}
