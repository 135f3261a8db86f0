import { KiB, MiB, minute, second } from '../../../limits.ts'

export const copyLimits = {
  /** The files and folders of one copy. The source holds their list in memory. */
  entries: 200_000,
  pageEntries: 256,
  /** Of what was skipped, this many are named. */
  skippedPaths: 20,
  blockBytes: 512 * KiB,
  /** Sent and not yet written. It must stay below `networkLimits.unreadBytes`. */
  windowBytes: 8 * MiB,
  /** A large file is flushed as it grows, so that little is left for the end. */
  flushBytes: 16 * MiB,
  /** Copies that this peer has asked for. Further ones wait. */
  askedAtOnce: 4,
  tickets: 1024,
  ticketMs: 5 * minute,
  progressMs: 100,
  /** How long a copy tries to go on after a break. */
  patienceMs: 30 * second,
  retryMs: 250,
}
