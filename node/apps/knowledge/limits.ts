import { KiB, MiB, minute, second } from '../../limits.ts'

export const knowledgeLimits = {
  /** At one peer. A load past this, or past a bound on a base or its files, is refused. */
  bases: 256,
  /** Of all bases, on disk. A base that is being queried takes as much memory. */
  totalBytes: 4096 * MiB,
  /** Of one base. */
  triples: 5_000_000,
  /** The distinct terms of one base. */
  textBytes: 768 * MiB,
  termChars: MiB,
  /** A base does not keep the rest, and a query with more is refused. */
  prefixes: 1000,
  prefixChars: KiB,
  filesPerLoad: 10_000,
  /** Unpacked. */
  fileBytes: 1024 * MiB,
  waitingLoads: 64,
  loadHeapMiB: 3072,

  /** With the optional groups. A query past this or the next three is refused. */
  patternChars: 64 * KiB,
  /** With those of the optional groups. */
  patterns: 100,
  premiseChars: 256 * KiB,
  /** The triples of one part of a query, with their prefixes written out. */
  expandedChars: 4 * MiB,
  defaultBundle: 1000,
  /** The rest follows by the query's handle. */
  bundleAnswers: 10_000,
  /** A bundle ends with the answer that passes this. */
  bundleChars: 256 * KiB,
  shownPrefixes: 100,
  /** A larger answer is a `failure`. */
  answerBytes: 2 * MiB,
  /** A bundle leaves after this long, however few answers it has. */
  bundleMs: 500,
  /** Queries take turns of this length on their thread. */
  sliceMs: 10,
  /** A query fails if it cannot pause for this long. */
  longestSliceMs: 8 * second,
  /** Open ones. The oldest of the owner with the most gets `end`. */
  handles: 256,
  /** An unused handle then gets `end`. */
  handleIdleMs: 5 * minute,
  /**
   * What all open queries keep, chiefly so as not to repeat an answer. Past this, the largest gets
   * `end`.
   */
  workingBytes: 512 * MiB,
  /** How much of the class and property hierarchies one query keeps at hand. */
  memoTerms: 100_000,
  /** To the query thread. A further one gets a `failure`. */
  callsAtOnce: 256,
  /** For one call. The thread is then stopped: open calls fail, and handles get `end`. */
  stuckMs: 20 * second,
  /** How long `are query` waits for each bundle. It then fails. */
  replyMs: minute,
  /** Past this the thread is stopped, as for `stuckMs`. */
  queryHeapMiB: 1536,
}
