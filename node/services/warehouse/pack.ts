import { createReadStream, createWriteStream, type Stats } from 'node:fs'
import { stat } from 'node:fs/promises'
import { pipeline } from 'node:stream/promises'
import { createGzip } from 'node:zlib'
import { Pack } from 'tar'
import { checkTarballSize, checkUnpackedSize } from './archive.ts'
import { packageFiles } from './package-files.ts'

/** The date that `npm pack` gives every file. */
const mtime = new Date('1985-10-26T08:15:00Z')

/** The same files give the same bytes, whatever their owner, times, umask or hard links. */
export async function packFolder(folder: string, to: string, signal?: AbortSignal): Promise<void> {
  const files = await packageFiles(folder)
  checkUnpackedSize(files.length, 0)
  const pack = new Pack({
    cwd: folder,
    prefix: 'package',
    portable: true,
    strict: true,
    mtime,
    maxReadSize: 256 * 1024,
    filter: (_path, stats) => asPlainFile(stats as Stats),
  })
  for (const file of files) pack.add(file)
  pack.end()
  const unpacked = limitedBy(sizeBytes => checkUnpackedSize(files.length, sizeBytes))
  // Node's gzip runs off the main thread, and tar's own does not.
  const gzip = createGzip()
  await pipeline(pack, unpacked, gzip, limitedBy(checkTarballSize), createWriteStream(to), {
    signal,
  })
}

export async function copyTarball(file: string, to: string, signal?: AbortSignal): Promise<void> {
  checkTarballSize((await stat(file)).size)
  const copy = createWriteStream(to)
  await pipeline(createReadStream(file), limitedBy(checkTarballSize), copy, { signal })
}

function asPlainFile(stats: Stats): boolean {
  // pnpm links equal files to each other, and tar would store all but one as links.
  stats.nlink = 1
  stats.mode = (stats.mode & ~0o7777) | (stats.mode & 0o100 ? 0o755 : 0o644)
  return stats.isFile()
}

function limitedBy(check: (sizeBytes: number) => void) {
  return async function* (chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    let sizeBytes = 0
    for await (const chunk of chunks) {
      sizeBytes += chunk.length
      check(sizeBytes)
      yield chunk
    }
  }
}
