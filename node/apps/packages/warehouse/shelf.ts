import { randomUUID } from 'node:crypto'
import { rmSync } from 'node:fs'
import { mkdir, readdir, rm, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { LRUCache } from 'lru-cache'
import { renameDurably } from '../../../platform/disk-files.ts'
import { integrityOf } from './inspect.ts'
import { warehouseLimits } from './limits.ts'

/** The tarballs of a warehouse on disk, each named by its hash. */
export class Shelf {
  private readonly checked = new LRUCache<string, string>({
    max: warehouseLimits.rememberedHoldings,
    ttl: warehouseLimits.recheckMs,
  })

  private constructor(private readonly folder: string) {}

  /** Deletes what a crash left behind: every tarball but those with the given hashes. */
  static async open(folder: string, integrities: string[]): Promise<Shelf> {
    const shelf = new Shelf(join(folder, 'tarballs'))
    await mkdir(shelf.folder, { recursive: true })
    const wanted = new Set(integrities.map(integrity => shelf.pathOf(integrity)))
    for (const name of await readdir(shelf.folder)) {
      const file = join(shelf.folder, name)
      if (!wanted.has(file)) await rm(file, { force: true, recursive: true })
    }
    return shelf
  }

  pathOf(integrity: string): string {
    const digest = Buffer.from(integrity.slice('sha512-'.length), 'base64')
    return join(this.folder, `${digest.toString('hex', 0, 32)}.tgz`)
  }

  /** Lends a path for a tarball that may be kept or not. */
  async withDraft<T>(work: (draft: string) => Promise<T>): Promise<T> {
    const draft = join(this.folder, `${randomUUID()}.draft`)
    try {
      return await work(draft)
    } finally {
      await rm(draft, { force: true })
    }
  }

  /** Resolves once the tarball would survive a power cut. */
  keep(draft: string, integrity: string): Promise<void> {
    return renameDurably(draft, this.pathOf(integrity))
  }

  /** A file is hashed again once it has been touched, and now and then, since disks rot unseen. */
  async isIntact(integrity: string): Promise<boolean> {
    const path = this.pathOf(integrity)
    const stats = await stat(path, { bigint: true }).catch(() => undefined)
    if (!stats) return false
    const mark = `${stats.ino} ${stats.size} ${stats.ctimeNs}`
    if (this.checked.get(integrity) === mark) return true
    const isIntact = (await integrityOf(path).catch(() => undefined)) === integrity
    if (isIntact) this.checked.set(integrity, mark)
    return isIntact
  }

  /** Synchronous, so that it cannot overtake a later `keep` of the same tarball. */
  drop(integrity: string): void {
    try {
      rmSync(this.pathOf(integrity), { force: true })
    } catch {
      // No record names the file any more, so the next `open` tries again.
    }
  }
}
