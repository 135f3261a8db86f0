import { createReadStream, createWriteStream } from 'node:fs'
import { stat } from 'node:fs/promises'
import { pipeline } from 'node:stream/promises'
import { createGzip } from 'node:zlib'
import { checkTarballSize } from './archive.ts'
import { describe, readManifest } from './manifest.ts'
import { packageFiles } from './package-files.ts'
import { tarOf } from './tar-of-folder.ts'
import { withPlainRanges } from './workspace-ranges.ts'
import type { Workspace } from './workspaces.ts'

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
  const gzip = createGzip({ chunkSize: 128 * 1024 })
  await pipeline(tar, gzip, withinLimit, createWriteStream(to), { signal })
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

async function* withinLimit(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  let sizeBytes = 0
  for await (const chunk of chunks) {
    sizeBytes += chunk.length
    checkTarballSize(sizeBytes)
    yield chunk
  }
}
