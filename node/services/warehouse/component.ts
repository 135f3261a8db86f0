import type { PackageInfo, PackageVersion } from '../../../agents/sdk/warehouse.ts'

/** One version of a package, as a warehouse holds it. */
export interface Component extends PackageInfo {
  /** The tarball's SHA-512 in the form that lockfiles use. */
  integrity: string
  /** Of the tarball. */
  sizeBytes: number
  /** False if the tarball was packed here from a folder, so that no lockfile knows its hash. */
  original: boolean
  addedAt: number
}

export function idOf({ name, version }: PackageVersion): string {
  return `${name}@${version}`
}

/** Unlike `localeCompare`, this gives the same order on every machine. */
export function compareText(a: string, b: string): number {
  return Number(a > b) - Number(a < b)
}
