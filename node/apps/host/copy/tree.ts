import { lstat } from 'node:fs/promises'
import { join } from 'node:path'
import { AreError } from '../../../errors.ts'
import { FileError } from '../file-error.ts'
import { absent, type Opened, sizeOf } from '../files/confinement.ts'
import { entriesOf } from '../files/listing.ts'
import { copyLimits } from './limits.ts'
import type { Copied, Listed } from './messages.ts'
import { about, type Source } from './sides.ts'

export function openIn(source: Source, names: string[]): Promise<Opened> {
  return about(source, names, async () => {
    const opened = await source.queued(() => source.share.open(names))
    if (opened) return opened
    const message = `There is no file or folder ${JSON.stringify(names.join('/'))} to copy.`
    throw new FileError('ENOENT', message)
  })
}

/** Each folder comes before its contents. A link to a file in the source counts as that file. */
export async function listTree(
  source: Source,
  signal: AbortSignal,
): Promise<{ entries: Listed[]; totals: Copied }> {
  const { share } = source
  const entries: Listed[] = []
  const totals: Copied = { files: 0, bytes: 0 }
  const folders: string[][] = []

  const add = (way: string[], found: Pick<Opened, 'stats'>): void => {
    const path = way.join('/')
    if (entries.length >= copyLimits.entries) {
      const message = `One copy takes at most ${copyLimits.entries} files and folders. Copy its folders one by one.`
      throw new AreError('invalid', message)
    }
    if (found.stats.isDirectory()) {
      entries.push({ path })
      folders.push(way)
    } else {
      entries.push({ path, sizeBytes: sizeOf(found) })
      totals.files++
      totals.bytes += sizeOf(found)
    }
  }
  const look = async (folder: Opened, way: string[], name: string): Promise<void> => {
    const stats = await lstat(join(folder.hostPath, name), { bigint: true }).catch(absent)
    // Node cannot name a file whose name is not UTF-8. Any other has just been removed.
    if (!stats && !name.includes('\uFFFD')) return
    if (stats && share.shows(stats) && share.holds(join(folder.realPath, name)))
      return add([...way, name], { stats })
    const linked = await share.peek([...source.names, ...way, name], opened => opened)
    if (linked?.stats.isFile()) return add([...way, name], linked)
    totals.skipped ??= { count: 0, paths: [] }
    if (totals.skipped.count++ < copyLimits.skippedPaths)
      totals.skipped.paths.push([...way, name].join('/'))
  }

  const top = await openIn(source, source.names)
  add([], top)
  await share.release(top.handle)
  for (const way of folders) {
    const names = [...source.names, ...way]
    const folder = await openIn(source, names)
    await about(source, names, async () => {
      for await (const { name } of entriesOf(folder)) {
        signal.throwIfAborted()
        await source.queued(() => look(folder, way, name))
      }
    })
    await share.release(folder.handle)
  }
  return { entries, totals }
}
