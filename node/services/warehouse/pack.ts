import { createReadStream, createWriteStream, type Stats } from 'node:fs'
import { open, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { createGzip } from 'node:zlib'
import { Header, Pax } from 'tar'
import { AreError } from '../../errors.ts'
import { checkTarballSize, checkUnpackedSize } from './archive.ts'
import { describe, type Manifest, oneLine, readManifest } from './manifest.ts'
import { packageFiles } from './package-files.ts'
import { withPlainRanges } from './workspace-ranges.ts'
import type { Workspace } from './workspaces.ts'

const blockBytes = 512
const chunkBytes = 64 * 1024
/** The date that `npm pack` gives every file. */
const mtime = new Date('1985-10-26T08:15:00Z')

/** The same files give the same bytes, whatever their owner, times, umask or hard links. */
export async function packFolder(
  folder: string,
  to: string,
  signal?: AbortSignal,
  workspace?: Workspace,
): Promise<void> {
  const manifest = await readManifest(folder)
  // A folder that is no package is refused before any of it is read.
  describe(manifest)
  const plain = workspace && (await withPlainRanges(manifest, workspace))
  const files = await packageFiles(folder, manifest, workspace, signal)
  const tar = tarOf(folder, files, plain)
  await pipeline(tar, createGzip(), withinLimit, createWriteStream(to), { signal })
}

/** How `are export` names a repack, so that it does not pass for an original where it is added. */
export const repackSuffix = '.repack.tgz'

export function isRepackName(path: string): boolean {
  return path.endsWith(repackSuffix)
}

export async function copyTarball(file: string, to: string, signal?: AbortSignal): Promise<void> {
  checkTarballSize((await stat(file)).size)
  await pipeline(createReadStream(file), withinLimit, createWriteStream(to), { signal })
}

/** tar's own `Pack` stores pnpm's files as links, and leaves files open when it is cut short. */
async function* tarOf(folder: string, files: string[], manifest?: Manifest): AsyncIterable<Buffer> {
  let totalBytes = 0
  for (const file of files) {
    if (manifest && file === 'package.json') {
      const text = Buffer.from(`${JSON.stringify(manifest, undefined, 2)}\n`)
      yield headerOf(`package/${file}`, { size: text.length, mode: 0 })
      yield Buffer.concat([text], Math.ceil(text.length / blockBytes) * blockBytes)
      continue
    }
    const handle = await open(join(folder, file))
    try {
      const stats = await handle.stat()
      totalBytes += stats.size
      checkUnpackedSize(files.length, totalBytes)
      yield headerOf(`package/${file}`, stats)
      for (let left = stats.size; left > 0; left -= chunkBytes) {
        const wanted = Math.min(left, chunkBytes)
        const blocks = Buffer.alloc(Math.ceil(wanted / blockBytes) * blockBytes)
        const { bytesRead } = await handle.read(blocks, 0, wanted)
        if (bytesRead < wanted) {
          throw new AreError('conflict', `${oneLine(file)} changed as it was read. Add it again.`)
        }
        yield blocks
      }
    } finally {
      await handle.close()
    }
  }
  yield Buffer.alloc(2 * blockBytes)
}

function headerOf(path: string, { size, mode }: Pick<Stats, 'size' | 'mode'>): Buffer {
  const block = Buffer.alloc(blockBytes)
  const header = new Header({ path, type: 'File', size, mtime, mode: mode & 0o100 ? 0o755 : 0o644 })
  header.encode(block)
  return header.needPax ? Buffer.concat([new Pax({ path }).encode(), block]) : block
}

async function* withinLimit(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  let sizeBytes = 0
  for await (const chunk of chunks) {
    sizeBytes += chunk.length
    checkTarballSize(sizeBytes)
    yield chunk
  }
}
