import { createHash } from 'node:crypto'
import { createReadStream } from 'node:fs'
import { posix } from 'node:path'
import type { ReadEntry } from 'tar'
import type { PackageInfo } from '../../../../agents/apps/packages/sdk/warehouse.ts'
import { type Hash, hashOf } from '../../../../crypto/hash.ts'
import { readArchive, unusable } from './archive.ts'
import { compareText } from './component.ts'
import { warehouseLimits } from './limits.ts'
import { checkManifestSize, describe, oneLine, parseManifest } from './manifest.ts'

export interface Contents {
  info: PackageInfo
  /** The text of its package.json. */
  manifest: string
  /** The start of the README, or empty. */
  readme: string
}

const readmeNames = ['readme.md', 'readme.markdown', 'readme', 'readme.txt', 'readme.rst']

/** npm renames or drops these as it installs, and the installed copy is still the same package. */
const ignoreFile = /(^|\/)\.(git|npm)ignore$/

export async function integrityOf(tarballFile: string): Promise<string> {
  const hash = createHash('sha512')
  for await (const chunk of createReadStream(tarballFile)) hash.update(chunk)
  return `sha512-${hash.digest('base64')}`
}

/** Reads a whole tarball, and holds no more of it in memory than its manifest and README. */
export async function inspect(tarballFile: string, signal?: AbortSignal): Promise<Contents> {
  // A path that occurs twice means its last entry, as it does when unpacked.
  const hashes = new Map<string, Hash>()
  const texts = new Map<string, Buffer>()

  function visit(path: string, entry: ReadEntry): void {
    const name = path.toLowerCase()
    const hash = createHash('sha256')
    const start: Buffer[] = []
    let wantedBytes = readmeNames.includes(name) ? warehouseLimits.readmeBytes : 0
    if (path === 'package.json') {
      checkManifestSize(entry.size)
      wantedBytes = warehouseLimits.manifestBytes
    }
    entry.on('end', () => {
      hashes.set(path, hash.digest('hex'))
      if (start.length > 0) texts.set(name, Buffer.concat(start))
    })
    entry.on('data', (chunk: Buffer) => {
      hash.update(chunk)
      if (wantedBytes > 0) start.push(chunk.subarray(0, wantedBytes))
      wantedBytes -= chunk.length
    })
    entry.resume()
  }

  await readArchive(tarballFile, visit, signal)
  if (!hashes.has('package.json')) throw unusable('has no package.json in its top folder')
  checkNoFileIsFolder(hashes)
  const manifest = texts.get('package.json') ?? Buffer.alloc(0)
  return {
    info: { ...describe(parseManifest(manifest)), filesHash: filesHashOf(hashes) },
    manifest: new TextDecoder().decode(manifest),
    readme: new TextDecoder().decode(readmeNames.map(name => texts.get(name)).find(Boolean)),
  }
}

/** Paths and contents only: order, times and modes differ between copies of the same files. */
function filesHashOf(hashes: Map<string, Hash>): Hash {
  const files = [...hashes].filter(([path]) => !ignoreFile.test(path))
  return hashOf(JSON.stringify(files.sort(([a], [b]) => compareText(a, b))))
}

function checkNoFileIsFolder(files: Map<string, Hash>): void {
  for (const path of files.keys()) {
    for (let folder = path; folder !== '.'; ) {
      folder = posix.dirname(folder)
      if (files.has(folder)) throw unusable(`holds ${oneLine(folder)} as both file and folder`)
    }
  }
}
