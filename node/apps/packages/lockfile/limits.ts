import { MiB } from '../../../limits.ts'

export const lockfileLimits = {
  fileBytes: 64 * MiB,
  /** Packages that are looked up or fetched at once. */
  atOnce: 8,
  /** The rest of those who need a missing package are left out. */
  dependents: 5,
} as const
