import { MiB, second } from '../../../limits.ts'

export const functionLimits = {
  /** A package past one of these is listed as untried by each search by words. */
  readingMs: 120 * second,
  codeBytes: 256 * MiB,
  /** Parsed code takes about 30 times its size, and V8 collects late while its heap has room. */
  parsedBytes: { package: 8 * MiB, tree: 24 * MiB },
  threadHeapMiB: { package: 384, tree: 1024 },
  entries: 50_000,
  /** A larger script is passed over, which is a gap only where no declarations stand in for it. */
  fileBytes: 4 * MiB,
  /** Where they do, so is a script of this size behind the entry: it is most likely a bundle. */
  bundleBytes: MiB / 4,
  /** Packages that were only cached, as by an install, are read after this pause or for a search. */
  cachedPauseMs: 30 * second,
  threadIdleMs: 3 * second,

  /** How far calls, types and members of exports are followed. */
  callDepth: 6,
  callsPerPackage: 50_000,
  typeDepth: 6,
  memberDepth: 3,

  /** The rest of each is left out of the index. */
  overloads: 4,
  parameters: 16,
  options: 60,
  nameChars: 80,
  typeChars: 120,
  summaryChars: 200,
  commentChars: 8000,
  signatureChars: 300,
  detailWords: 30,

  /** What one result shows: its best functions, down to this share of the best one's score. */
  shown: 3,
  shownShare: 0.7,
  /** Later results show one function each, so that a peer's answer fits into a message. */
  fullResults: 50,
  /** How often a search that waits for the index looks whether it is done. */
  lookMs: 25,
  /** Characters of the exports that are kept in memory for the next results. */
  cacheChars: 4 * MiB,
  /** The main thread loads stored terms for this long before it lets other work run. */
  loadSliceMs: 15,
} as const
