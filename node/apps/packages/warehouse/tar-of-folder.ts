import type { Stats } from 'node:fs'
import { open, readFile, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { Header, Pax } from 'tar'
import { AreError } from '../../../errors.ts'
import { checkUnpackedSize } from './archive.ts'
import { type Manifest, oneLine } from './manifest.ts'

const blockBytes = 512
const chunkBytes = 256 * 1024
/** Most files are small, and waiting for each in turn takes longer than packing them. */
const filesAtOnce = 32
/** The date that `npm pack` gives every file. */
const mtime = new Date('1985-10-26T08:15:00Z')

interface Entry extends Pick<Stats, 'size' | 'mode'> {
  file: string
  /** Absent for a large file, which is streamed. */
  content?: Buffer
}

/**
 * tar's own `Pack` stores pnpm's files as links, and leaves files open when it is cut short.
 * `manifest` stands in for the folder's package.json.
 */
export async function* tarOf(
  folder: string,
  files: string[],
  manifest?: Manifest,
): AsyncIterable<Buffer> {
  let totalBytes = 0
  for (let at = 0; at < files.length; at += filesAtOnce) {
    const group = files.slice(at, at + filesAtOnce).map(file => entryOf(folder, file, manifest))
    const blocks: Buffer[] = []
    for (const entry of await Promise.all(group)) {
      totalBytes += entry.size
      checkUnpackedSize(files.length, totalBytes)
      blocks.push(headerOf(entry))
      if (entry.content) blocks.push(entry.content)
      else {
        yield Buffer.concat(blocks.splice(0))
        yield* chunksOf(folder, entry)
      }
      blocks.push(paddingAfter(entry.size))
    }
    yield Buffer.concat(blocks)
  }
  yield Buffer.alloc(2 * blockBytes)
}

export function* tarOfContents(files: Map<string, Buffer>): Iterable<Buffer> {
  for (const [file, content] of files) {
    const size = content.length
    yield Buffer.concat([headerOf({ file, size, mode: 0 }), content, paddingAfter(size)])
  }
  yield Buffer.alloc(2 * blockBytes)
}

function paddingAfter(size: number): Buffer {
  return Buffer.alloc((blockBytes - (size % blockBytes)) % blockBytes)
}

async function entryOf(folder: string, file: string, manifest?: Manifest): Promise<Entry> {
  const path = join(folder, file)
  const { size, mode } = await stat(path)
  const standIn = file === 'package.json' && manifest
  if (!standIn && size > chunkBytes) return { file, size, mode }
  const content = standIn
    ? Buffer.from(JSON.stringify(standIn, undefined, 2))
    : await readFile(path)
  return { file, size: content.length, mode, content }
}

async function* chunksOf(folder: string, { file, size }: Entry): AsyncIterable<Buffer> {
  const handle = await open(join(folder, file))
  try {
    for (let left = size; left > 0; left -= chunkBytes) {
      const chunk = Buffer.alloc(Math.min(left, chunkBytes))
      const { bytesRead } = await handle.read(chunk, 0, chunk.length)
      if (bytesRead < chunk.length) {
        throw new AreError('conflict', `${oneLine(file)} changed as it was read. Add it again.`)
      }
      yield chunk
    }
  } finally {
    await handle.close()
  }
}

function headerOf({ file, size, mode }: Entry): Buffer {
  const path = `package/${file}`
  const block = Buffer.alloc(blockBytes)
  const header = new Header({ path, type: 'File', size, mtime, mode: mode & 0o100 ? 0o755 : 0o644 })
  header.encode(block)
  return header.needPax ? Buffer.concat([new Pax({ path }).encode(), block]) : block
}
