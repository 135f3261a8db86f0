// A folder that was vouched for is listed at an address of its own. A client that names no hash
// locks that address, and so goes on getting the same bytes when the original takes the usual one.
import { tarballPathOf } from '../upstream/tarball-path.ts'
import type { TarballName } from '../warehouse/component.ts'

export function repackPathOf(tarball: TarballName): string {
  const digest = Buffer.from(tarball.integrity.slice('sha512-'.length), 'base64')
  return `-/repack/${digest.toString('base64url')}/${tarballPathOf(tarball)}`
}

export function integrityAt(path: string): string | undefined {
  const digest = /\/-\/repack\/([\w-]{86})\//.exec(path)?.[1]
  return digest && `sha512-${Buffer.from(digest, 'base64url').toString('base64')}`
}
