// npm's cache, which keeps tarballs and packuments as they came. It is only read.
import { join } from 'node:path'
import { hasCode } from '../../../errors.ts'
import { fits, hashesIn } from '../upstream/integrity.ts'
import { parsePackument, type RemotePackument } from '../upstream/remote-packument.ts'
import { saveTarball } from '../upstream/tarball-file.ts'

const keyOf = (url: string): string => `make-fetch-happen:request-cache:${url}`

export class NpmCache {
  private readonly store: string

  constructor(folder: string) {
    this.store = join(folder, '_cacache')
  }

  /**
   * Copies a tarball out, and says whether it was there. The cache files content under one hash,
   * which need not be the lockfile's, and also by its address.
   */
  async copy(integrity: string | undefined, address: string, file: string): Promise<boolean> {
    const { default: cacache } = await import('cacache')
    const byAddress = await cacache.get.info(this.store, keyOf(address)).catch(() => null)
    for (const hash of [...hashesIn(integrity), ...hashesIn(byAddress?.integrity)]) {
      if (!(await cacache.get.hasContent(this.store, hash).catch(() => false))) continue
      try {
        const content = cacache.get.stream.byDigest(this.store, hash)
        await saveTarball(content as AsyncIterable<Buffer>, file)
      } catch (error) {
        // npm too takes a damaged entry for a missing one.
        if (hasCode(error, 'EINTEGRITY')) continue
        throw error
      }
      if (!integrity || (await fits(file, integrity))) return true
    }
    return false
  }

  async packument(address: string): Promise<RemotePackument | undefined> {
    const { default: cacache } = await import('cacache')
    const entry = await cacache.get(this.store, keyOf(address)).catch(() => undefined)
    return entry && parsePackument(entry.data.toString())
  }
}
