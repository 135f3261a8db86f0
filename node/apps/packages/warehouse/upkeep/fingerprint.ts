import { createHash } from 'node:crypto'
import type { Stats } from 'node:fs'
import { lstat, readdir } from 'node:fs/promises'
import { join } from 'node:path'
import type { Source } from '../discover.ts'
import { warehouseLimits } from '../limits.ts'

const neverPacked = ['node_modules', '.git']

/** Changes whenever a file of the source does, and reads none. It sees ignored files too. */
export async function fingerprintOf(source: Source, leftOut: string): Promise<string> {
  const hash = createHash('sha256')
  if (source.kind === 'tarball') return hash.update(await markOf(source.realPath)).digest('hex')
  const folders = [source.realPath]
  let seen = 0
  for (const folder of folders) {
    // What cannot be read is reported when the package is packed.
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => [])
    const files: string[] = []
    for (const entry of entries.filter(({ name }) => !neverPacked.includes(name))) {
      const path = join(folder, entry.name)
      if (entry.isFile()) files.push(path)
      else if (entry.isDirectory() && path !== leftOut) folders.push(path)
    }
    for (const mark of await Promise.all(files.sort().map(markOf))) hash.update(mark)
    seen += entries.length
    if (seen > warehouseLimits.placesPerAdd) break
  }
  return hash.digest('hex')
}

/** Unpacking sets a file's `mtime` to what the archive says, but cannot set its `ctime`. */
export function markOf(path: string): Promise<string> {
  const mark = ({ size, mtimeMs, ctimeMs }: Stats): string =>
    `${path}\0${size} ${mtimeMs} ${ctimeMs}\0`
  return lstat(path).then(mark, () => '')
}
