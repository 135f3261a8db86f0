import { MiB, second } from '../../../limits.ts'

export const siftingLimits = {
  /** No package is begun after this, so that hits show as they come. */
  sliceMs: 600,
  /** Keep one report within the size of a message. */
  packagesPerSlice: 250,
  /** In credits. */
  slicePrice: 100,
  /**
   * A question is given up once this many packages, and this share of them, were too slow. The peer
   * then counts as missed.
   */
  slowPackages: 3,
  slowShare: 0.1,

  /** For a whole slice, so one package has at least this less `sliceMs`. */
  predicateMs: 3 * second,
  predicateThreads: 2,

  /** Files are searched in batches of about this size. */
  batchBytes: 4 * MiB,
  /**
   * The CPU time that a pattern may take for a batch, and on top of that for each MiB of it. A
   * package that takes longer is not tried.
   */
  patternMs: second,
  patternMsPerMiB: 500,
  /** Reading included. */
  packageMs: 60 * second,
  /** A larger file is not searched. Without a match elsewhere, its package counts as not tried. */
  fileBytes: 32 * MiB,
  threadHeapMiB: 256,
  threadIdleMs: 15 * second,
  /** Further lines of a package are only counted. */
  linesPerPackage: 10,
  lineChars: 160,
  pathChars: 200,
  reasonChars: 300,
} as const
