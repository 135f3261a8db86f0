import { MiB, second } from '../../../limits.ts'

export const lockfileLimits = {
  /** A larger lockfile is refused. */
  fileBytes: 64 * MiB,
  /** Packages that are looked up or fetched at once. */
  atOnce: 8,
  /** The rest of those who need a missing package are left out. */
  dependents: 5,
  /** Each peer remembers this many of the versions that its lockfiles have named. */
  rememberedVersions: 10_000,
  lockedFreshMs: 2 * second,
} as const
