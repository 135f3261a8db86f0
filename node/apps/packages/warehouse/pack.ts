import { createReadStream, createWriteStream } from 'node:fs'
import { stat } from 'node:fs/promises'
import { pipeline } from 'node:stream/promises'
import { createGzip } from 'node:zlib'
import { checkTarballSize } from './archive.ts'
import type { Source } from './discover.ts'
import { describe, readManifest } from './manifest.ts'
import { packageFiles } from './package-files.ts'
import type { Facts } from './receipt.ts'
import { withoutSecrets } from './secret-files.ts'
import { tarOf } from './tar-of-folder.ts'
import { withPlainRanges } from './workspace-ranges.ts'
import type { Workspace } from './workspaces.ts'

/**
 * The same files give the same bytes, whatever their owner, times, umask or hard links. Returns the
 * files that it left out because they hold secrets.
 */
export async function packFolder(
  folder: string,
  to: string,
  signal?: AbortSignal,
  workspace?: Workspace,
): Promise<string[]> {
  const manifest = await readManifest(folder)
  // A folder that is no package is refused before any of it is read.
  describe(manifest)
  const plain = workspace && (await withPlainRanges(manifest, workspace))
  const listed = await packageFiles(folder, manifest, workspace, signal)
  const { files, secrets } = await withoutSecrets(folder, listed)
  const tar = tarOf(folder, files, plain)
  const gzip = createGzip({ chunkSize: 128 * 1024 })
  await pipeline(tar, gzip, withinLimit, createWriteStream(to), { signal })
  return secrets
}

type Packing = Pick<Facts, 'original' | 'searchOnly' | 'asIs'>

/** How `are export` names a repack, so that it does not pass for more where it is added. */
export function suffixOf({ original, searchOnly }: Packing): string {
  if (original) return '.tgz'
  return searchOnly ? '.search-only.tgz' : '.repack.tgz'
}

/** How a source was packed. `asIs` is its adder's word that an installed folder is sound. */
export function packingOf({ kind, path, records }: Source, asIs = false): Packing {
  if (records || (kind === 'tarball' && path.endsWith('.search-only.tgz')))
    return asIs ? { original: false, asIs } : { original: false, searchOnly: true }
  return { original: kind === 'tarball' && !path.endsWith('.repack.tgz') }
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
