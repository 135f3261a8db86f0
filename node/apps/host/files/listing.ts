import type { Dirent } from 'node:fs'
import { opendir } from 'node:fs/promises'
import type { FileInfo, FolderPage } from '../../../../agents/apps/host/sdk/files.ts'
import { AreError } from '../../../errors.ts'
import { fileLimits } from '../limits.ts'
import { type Confinement, modifiedAtOf, type Opened, sizeOf } from './confinement.ts'
import { partialPrefix } from './writing.ts'

export function infoOf(name: string, opened: Pick<Opened, 'stats'>): FileInfo {
  const isFile = opened.stats.isFile()
  return {
    name,
    kind: isFile ? 'file' : 'folder',
    sizeBytes: isFile ? sizeOf(opened) : 0,
    modifiedAt: Math.floor(modifiedAtOf(opened)),
  }
}

/** In the order of the disk. */
export async function* entriesOf(folder: Opened): AsyncGenerator<Dirent> {
  let count = 0
  for await (const entry of await opendir(folder.hostPath, { bufferSize: 1024 })) {
    if (++count > fileLimits.folderEntries) {
      const message = `The folder has over ${fileLimits.folderEntries} entries, which is too many to look through. Its files can still be read by name.`
      throw new AreError('conflict', message)
    }
    if (!entry.name.startsWith(partialPrefix)) yield entry
  }
}

/** A page goes on from a name, so files that come and go meanwhile shift nothing. */
export async function listPage(
  share: Confinement,
  names: string[],
  folder: Opened,
  { after, limit }: { after: string; limit: number },
): Promise<FolderPage> {
  const first = (some: Dirent[], count: number): Dirent[] =>
    some.sort((one, other) => (one.name < other.name ? -1 : 1)).slice(0, count)
  let found: Dirent[] = []
  for await (const entry of entriesOf(folder)) {
    if (entry.name > after) found.push(entry)
    if (found.length > 2 * limit) found = first(found, limit + 1)
  }
  const page = first(found, limit)
  const entries: FolderPage['entries'] = []
  for (const entry of page) {
    const info = await share.peek([...names, entry.name], opened => infoOf(entry.name, opened))
    if (info) entries.push({ ...info, isLink: entry.isSymbolicLink() })
  }
  const last = page.at(-1)
  return last && found.length > limit ? { entries, next: last.name } : { entries }
}
