// What a registry lists of a version beyond its package.json. It is signed with the tarball.
import { posix } from 'node:path'
import { z } from 'zod'
import { countSchema } from '../../../../crypto/packing.ts'
import { warehouseLimits } from './limits.ts'
import type { Manifest } from './manifest.ts'

export const listingSchema = z.object({
  /** The tarball's SHA-1, which Yarn 1 locks. */
  shasum: z.hex().length(40),
  hasShrinkwrap: z.literal(true).exactOptional(),
  hasGypFile: z.literal(true).exactOptional(),
  /** The files under `directories.bin`. */
  binFiles: z.array(z.string()).max(warehouseLimits.binFiles).exactOptional(),
  publishedAt: countSchema.max(8.64e15).exactOptional(),
  deprecated: z.string().max(warehouseLimits.descriptionChars).exactOptional(),
})

export type Listing = z.infer<typeof listingSchema>

/** The part that only the registry it came from can tell. */
export type Publication = Pick<Listing, 'publishedAt' | 'deprecated'>

/** The part that npm's registry learns from a package's files. */
export type Layout = Pick<Listing, 'hasShrinkwrap' | 'hasGypFile' | 'binFiles'>

export function layoutOf(manifest: Manifest, paths: string[]): Layout {
  const { bin } = Object(manifest.directories)
  const folder = typeof bin === 'string' && !manifest.bin && posix.join('/', bin, '/').slice(1)
  const binFiles = folder
    ? paths.filter(path => path.startsWith(folder) && !/(^|\/)\./.test(path.slice(folder.length)))
    : []
  return {
    ...(paths.includes('npm-shrinkwrap.json') && { hasShrinkwrap: true }),
    ...(paths.some(path => /^[^./][^/]*\.gyp$/.test(path)) && { hasGypFile: true }),
    ...(binFiles.length > 0 && { binFiles: binFiles.sort().slice(0, warehouseLimits.binFiles) }),
  }
}
