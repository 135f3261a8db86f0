import { KiB, MiB, minute, second } from '../../../limits.ts'

export const registryLimits = {
  /** Who needs what is remembered for this many names, for this long. The oldest go first. */
  neededNames: 20_000,
  neededMs: 2 * minute,
  /** The latest are kept. */
  dependentsPerName: 3,
  /** A longer notice is cut. */
  noticeChars: 1000,
  /** The rest of a refused request is read for this long, and then its connection is closed. */
  discardMs: 30 * second,
  /** A notice then names the peers that were missed. */
  searchMs: 10 * second,
  /** Recent packuments and tarballs are kept in memory, ready to send. */
  packumentCacheBytes: 32 * MiB,
  tarballCacheBytes: 32 * MiB,
  /** A larger tarball is streamed from the disk. */
  cachedTarballBytes: 8 * MiB,
  chunkBytes: 512 * KiB,
  gzipFromBytes: 16 * KiB,
  listings: 5000,
  /** A further one is refused. */
  readerTokens: 1000,
} as const
