import { randomUUID } from 'node:crypto'
import { lstat } from 'node:fs/promises'
import { join } from 'node:path'
import { LRUCache } from 'lru-cache'
import type { WalkCursor, WalkPage } from '../../../../agents/apps/host/sdk/files.ts'
import { FileError } from '../file-error.ts'
import { fileLimits } from '../limits.ts'
import { absent, type Confinement, type Opened } from './confinement.ts'
import type { Filters } from './filter-thread.ts'
import type { Candidate, Names } from './glob.ts'
import { entriesOf, infoOf } from './listing.ts'

interface Walk {
  share: Confinement
  glob: string
  id: string
  explain(error: unknown, path: string): Error & { code?: unknown }
}

/** Each name that is looked at gives one, so that a page can end at any of them. */
interface Visit {
  names: string[]
  found?: WalkPage['entries'][number] | undefined
}

/** Goes through shares depth first, in order of name. */
export class Walker {
  /** Kept between pages, or a large folder would be read again for each. A miss costs only time. */
  private readonly listings = new LRUCache<string, Candidate[]>({
    maxSize: fileLimits.walkNames,
    sizeCalculation: candidates => candidates.length + 100,
    ttl: fileLimits.walkIdleMs,
    ttlAutopurge: true,
    updateAgeOnGet: true,
  })

  constructor(private readonly thread: Filters) {}

  async page(given: Omit<Walk, 'id'>, cursor: WalkCursor | null | undefined): Promise<WalkPage> {
    const walk = { ...given, id: cursor?.id ?? randomUUID() }
    const deadline = performance.now() + fileLimits.scanMs
    const entries: WalkPage['entries'] = []
    const top = await walk.share.open([])
    if (!top) return { entries }
    let chars = 0
    for await (const { names, found } of this.folder(walk, top, [], cursor?.after ?? [])) {
      if (found) entries.push(found)
      chars += found?.path.length ?? 0
      const isFull = entries.length >= fileLimits.pageEntries || chars >= fileLimits.pageChars
      if (isFull || performance.now() > deadline)
        return { entries, cursor: { id: walk.id, after: names } }
    }
    return { entries }
  }

  /** `after` leads from this folder to the last visit. A folder is visited after its contents. */
  private async *folder(
    walk: Walk,
    folder: Opened,
    names: string[],
    [last = '', ...below]: string[],
  ): AsyncGenerator<Visit> {
    const key = [walk.id, walk.glob, folder.realPath, ...names].join('\0')
    const candidates = this.listings.get(key) ?? (await this.list(walk, folder, names))
    this.listings.set(key, candidates)
    for (let at = firstFrom(candidates, last); at < candidates.length; at++) {
      const candidate = candidates[at] as Candidate
      const isResumed = candidate.name === last
      if (isResumed && below.length === 0) continue
      const way = [...names, candidate.name]
      let found: Visit['found']
      try {
        found = yield* this.entry(walk, folder, way, candidate, isResumed ? below : [])
      } catch (error) {
        const path = way.join('/')
        const { code, message } = walk.explain(error, path)
        if (code === 'timeout' || code === 'invalid') throw error
        found = { path, error: { code: String(code), message } }
      }
      yield { names: way, found }
    }
    this.listings.delete(key)
  }

  private async *entry(
    walk: Walk,
    folder: Opened,
    names: string[],
    { name, matches, leadsOn }: Candidate,
    after: string[],
  ): AsyncGenerator<Visit, Visit['found']> {
    const { share, glob } = walk
    const path = names.join('/')
    const stats = await lstat(join(folder.hostPath, name), { bigint: true }).catch(absent)
    if (!stats && name.includes('\uFFFD'))
      throw new FileError('EILSEQ', `The name of ${JSON.stringify(path)} is not UTF-8. Rename it.`)
    if (!stats || !(stats.isSymbolicLink() || share.shows(stats))) return undefined
    if (stats.isFile()) return matches ? { path, ...infoOf(name, { stats }) } : undefined
    if (stats.isDirectory() && !leadsOn) return undefined
    const opened = await share.open(names)
    if (!opened) return undefined
    try {
      if (opened.stats.isFile()) return matches ? { path, ...infoOf(name, opened) } : undefined
      // Under **, links to folders could lead in circles.
      const mayEnter = stats.isDirectory() || !glob.includes('**') || glob.startsWith(`${path}/`)
      if (leadsOn && mayEnter) yield* this.folder(walk, opened, names, after)
      return undefined
    } finally {
      await share.release(opened.handle)
    }
  }

  private async list({ glob }: Walk, folder: Opened, names: string[]): Promise<Candidate[]> {
    const prefix = names.map(name => `${name}/`).join('')
    const listed: Names = { glob, prefix, files: [], others: [] }
    for await (const entry of entriesOf(folder))
      (entry.isFile() ? listed.files : listed.others).push(entry.name)
    return this.thread.match(listed)
  }
}

/** The index of the first candidate whose name is not before `name`. */
function firstFrom(candidates: Candidate[], name: string): number {
  let [low, high] = [0, candidates.length]
  while (low < high) {
    const middle = (low + high) >>> 1
    if ((candidates[middle] as Candidate).name < name) low = middle + 1
    else high = middle
  }
  return low
}
