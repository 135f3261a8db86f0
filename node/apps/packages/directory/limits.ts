import { KiB, MiB, second } from '../../../limits.ts'

export const libraryLimits = {
  /** A summary is split by the hash of each name, and only the parts that differ are sent. */
  parts: 32,
  /** Further parts for the names that guests may not see. Gossip carries only their hashes. */
  teamParts: 8,
  /** Further versions are left out of the summary, and are still found by a search. */
  entriesPerPart: 2000,
  descriptionChars: 120,
  /** What does not fit in a notice is fetched, in as many answers as it takes. */
  noticeChars: 32 * KiB,
  updateChars: 2 * MiB,
  /** A notice waits until the warehouse has been quiet this long, but no longer than the next. */
  quietMs: 250,
  noticeDelayMs: 10 * second,
  /** Members without a link spread their fetches over this time. */
  fetchSpreadMs: 10 * second,
  /** How long a command waits for a member to hear that this peer's summary has changed. */
  announceMs: 2 * second,
  /** Parts of summaries whose stamps are kept at hand. */
  stampedParts: 512,
  /** What one search tells of the packages of absent peers. */
  absentMatches: 5,
  /** Word indexes of absent peers that are kept between searches. */
  absentIndexes: 8,
  /** One search keeps this many matches, and as many packages that were not tried. */
  keptFindings: 100_000,
} as const
