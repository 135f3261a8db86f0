import { createReadStream } from 'node:fs'
import ssri from 'ssri'
import type { PackageVersion } from '../../../../agents/apps/packages/sdk/warehouse.ts'

/** With an `integrity`, as a lockfile has it, only that very tarball will do. */
export interface WantedTarball extends PackageVersion {
  integrity?: string | undefined
}

/** The hashes that count in an `integrity` field: as in npm, those of its strongest algorithm. */
export function hashesIn(integrity: string | undefined): string[] {
  const parsed = integrity ? ssri.parse(integrity) : null
  const algorithm = ['sha512', 'sha384', 'sha256', 'sha1'].find(known => parsed?.[known])
  const hashes = algorithm ? (parsed?.[algorithm] ?? []) : []
  return hashes.map(({ digest }) => `${algorithm}-${digest}`)
}

/** A warehouse files its tarballs under SHA-512. Old lockfiles have SHA-1. */
export function isSha512(hash: string): boolean {
  return hash.startsWith('sha512-')
}

/** Packages from before 2017 have only a `shasum`. */
export function integrityIn(dist: {
  integrity?: string | undefined
  shasum?: string | undefined
}): string | undefined {
  return dist.integrity ?? (dist.shasum && String(ssri.fromHex(dist.shasum, 'sha1')))
}

export async function fits(file: string, integrity: string): Promise<boolean> {
  const hashes = hashesIn(integrity).join(' ')
  if (!hashes) return false
  return ssri.checkStream(createReadStream(file), hashes).then(
    () => true,
    () => false,
  )
}
