// Copies a working tree into two tarballs: one to read, and one to run.
import { createHash } from 'node:crypto'
import { createWriteStream, existsSync } from 'node:fs'
import { pipeline } from 'node:stream/promises'
import { createGzip } from 'node:zlib'
import { stop } from 'esbuild'
import { renameDurably } from '../../../platform/disk-files.ts'
import { serve } from '../../../platform/threads/serve.ts'
import type { Files } from '../functions/reading/files.ts'
import { Resolver } from '../functions/reading/resolver.ts'
import { tarOfContents } from '../warehouse/tar-of-folder.ts'
import { compiled } from './compile.ts'
import { readFiles } from './read-files.ts'
import { type SourceTree, tarballsOf } from './tree.ts'

export interface Snapshotting {
  /** `version` goes into the hash, so that two trees never share a tarball. */
  request: { tree: string; paths: string[]; version: string; folder: string }
  result: Pick<
    SourceTree,
    'filesHash' | 'files' | 'sizeBytes' | 'leftOut' | 'manifest' | 'dependencies'
  >
}

serve<Snapshotting>(async ({ tree, paths, version, folder }) => {
  const { files, leftOut } = await readFiles(tree, paths)
  const hash = createHash('sha256').update(version)
  for (const [path, bytes] of files) hash.update(`\0${path}\0${bytes.length}\0`).update(bytes)
  const filesHash = hash.digest('hex')
  const resolver = new Resolver(files)
  const { plain, runnable } = tarballsOf(folder, filesHash)
  if (files.size > 0 && !(existsSync(plain) && existsSync(runnable))) {
    await write(files, plain)
    await write(await compiled(resolver).finally(stop), runnable)
  }
  const needs = ['.', ...resolver.packages.values()].flatMap(it =>
    Object.entries(Object(resolver.manifestIn(it).dependencies)),
  )
  return {
    ...{ filesHash, leftOut, files: files.size, manifest: resolver.manifestIn('.') },
    sizeBytes: [...files.values()].reduce((sum, bytes) => sum + bytes.length, 0),
    dependencies: Object.fromEntries(needs.filter(([name]) => !resolver.packages.has(name))),
  }
})

async function write(files: Files, path: string): Promise<void> {
  const draft = `${path}.draft`
  await pipeline(
    tarOfContents(files),
    createGzip({ level: 1 }),
    createWriteStream(draft, { mode: 0o600 }),
  )
  await renameDurably(draft, path)
}
