import { KiB, MiB, second } from '../../../limits.ts'

export const sourceLimits = {
  /** At one peer. A further one is refused. */
  trees: 100,
  /** A tree past one of these is refused. */
  files: 50_000,
  textBytes: 256 * MiB,
  listingBytes: 64 * MiB,
  gitMs: 60 * second,
  packingMs: 300 * second,
  /** A larger file is left out, and named. */
  fileBytes: 8 * MiB,
  /** This much of such a file tells whether it is text. */
  sniffedBytes: 8 * KiB,
  threadIdleMs: 3 * second,
  /** How often a tree is compiled again without the files that failed. */
  compileRounds: 5,
  /** One search by example tries this many modules of a tree, and says if there are more. */
  modules: 2000,
  namedModules: 3,
  /** A watch rests this many times as long as its last look took, within these bounds. */
  watchRestFactor: 10,
  watchRestMs: { least: second, most: 15 * second },
} as const
