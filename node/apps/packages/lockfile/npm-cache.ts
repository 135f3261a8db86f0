import { join } from 'node:path'
import { hasCode } from '../../../errors.ts'
import { fits, hashesIn } from '../upstream/integrity.ts'
import { saveTarball } from '../upstream/tarball-file.ts'
import type { Locked } from './lockfile.ts'

/**
 * Copies a tarball out of npm's cache, which it only reads, and says whether it was there. The
 * cache files content under one hash, which need not be the lockfile's, and also by its URL.
 */
export async function copyFromNpmCache(
  npmCache: string,
  { integrity, resolved }: Locked,
  file: string,
): Promise<boolean> {
  const { default: cacache } = await import('cacache')
  const store = join(npmCache, '_cacache')
  const byUrl = resolved
    ? await cacache.get.info(store, `make-fetch-happen:request-cache:${resolved}`).catch(() => null)
    : null
  for (const hash of [...hashesIn(integrity), ...hashesIn(byUrl?.integrity)]) {
    if (!(await cacache.get.hasContent(store, hash).catch(() => false))) continue
    try {
      await saveTarball(cacache.get.stream.byDigest(store, hash) as AsyncIterable<Buffer>, file)
    } catch (error) {
      // npm too takes a damaged entry for a missing one.
      if (hasCode(error, 'EINTEGRITY')) continue
      throw error
    }
    if (!integrity || (await fits(file, integrity))) return true
  }
  return false
}
