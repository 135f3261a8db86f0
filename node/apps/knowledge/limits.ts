import { KiB, MiB, minute, second } from '../../limits.ts'

export const knowledgeLimits = {
  bases: 256,
  /** Of all bases, on disk. A base that is being queried takes as much memory. */
  totalBytes: 4096 * MiB,
  triples: 5_000_000,
  /** The distinct terms of one base. */
  textBytes: 768 * MiB,
  termChars: MiB,
  prefixes: 1000,
  prefixChars: KiB,
  filesPerLoad: 10_000,
  fileBytes: 1024 * MiB,
  waitingLoads: 64,
  loadHeapMiB: 3072,

  /** With the optional groups. */
  patternChars: 64 * KiB,
  /** With those of the optional groups. */
  patterns: 100,
  premiseChars: 256 * KiB,
  /** The triples of one part of a query, with their prefixes written out. */
  expandedChars: 4 * MiB,
  defaultBundle: 1000,
  bundleAnswers: 10_000,
  /** A bundle ends with the answer that passes this. */
  bundleChars: 256 * KiB,
  shownPrefixes: 100,
  answerBytes: 2 * MiB,
  /** A bundle leaves after this long, however few answers it has. */
  bundleMs: 500,
  /** Queries take turns of this length on their thread. */
  sliceMs: 10,
  /** A query fails if it cannot pause for this long. */
  longestSliceMs: 8 * second,
  handles: 256,
  handleIdleMs: 5 * minute,
  /** What all open queries keep, chiefly so as not to repeat an answer. */
  workingBytes: 512 * MiB,
  /** How much of the class and property hierarchies one query keeps at hand. */
  memoTerms: 100_000,
  callsAtOnce: 256,
  stuckMs: 20 * second,
  /** How long `are query` waits for each bundle. */
  replyMs: minute,
  queryHeapMiB: 1536,
}
