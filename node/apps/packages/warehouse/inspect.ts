import { createHash } from 'node:crypto'
import { createReadStream } from 'node:fs'
import { posix } from 'node:path'
import type { ReadEntry } from 'tar'
import type { PackageInfo, PackageVersion } from '../../../../agents/apps/packages/sdk/warehouse.ts'
import { type Hash, hashOf } from '../../../../crypto/hash.ts'
import { AreError } from '../../../errors.ts'
import { readArchive, unusable } from './archive.ts'
import { compareText, idOf } from './component.ts'
import { warehouseLimits } from './limits.ts'
import { type Layout, layoutOf } from './listing.ts'
import { checkManifestSize, cleanVersion, describe, oneLine, parseManifest } from './manifest.ts'

export interface Contents {
  info: PackageInfo
  /** The text of its package.json. */
  manifest: string
  /** The start of the README, or empty. */
  readme: string
  layout: Layout
  /** It passed only by the leave of `InspectOptions`. */
  isIrregular: boolean
}

/** npm installs what a registry serves, and checks only its hash. */
export interface InspectOptions {
  signal?: AbortSignal | undefined
  linksMayStray?: boolean
  /** It is taken as this version, whatever its package.json says. */
  listedAs?: PackageVersion | undefined
}

const readmeNames = ['readme.md', 'readme.markdown', 'readme', 'readme.txt', 'readme.rst']

/** npm renames or drops these as it installs, and the installed copy is still the same package. */
const ignoreFile = /(^|\/)\.(git|npm)ignore$/

export async function integrityOf(tarballFile: string): Promise<string> {
  return `sha512-${(await digestOf(tarballFile, 'sha512')).toString('base64')}`
}

export async function shasumOf(tarballFile: string): Promise<string> {
  return (await digestOf(tarballFile, 'sha1')).toString('hex')
}

async function digestOf(file: string, algorithm: string): Promise<Buffer> {
  const hash = createHash(algorithm)
  for await (const chunk of createReadStream(file)) hash.update(chunk)
  return hash.digest()
}

/** Reads a whole tarball, and holds no more of it in memory than its manifest and README. */
export async function inspect(
  tarballFile: string,
  { signal, linksMayStray, listedAs }: InspectOptions = {},
): Promise<Contents> {
  let hasStrayLink = false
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

  function onStrayLink(fault: AreError): void {
    if (!linksMayStray) throw fault
    hasStrayLink = true
  }

  await readArchive(tarballFile, visit, { signal, onStrayLink })
  if (!hashes.has('package.json')) throw unusable('has no package.json in its top folder')
  checkNoFileIsFolder(hashes)
  const text = texts.get('package.json') ?? Buffer.alloc(0)
  const own = parseManifest(text)
  const { name, version } = listedAs ?? own
  const isRelabelled = own.name !== name || (listedAs && cleanVersion(own.version) !== version)
  const manifest = { ...own, name, version }
  return {
    info: { ...describe(manifest), filesHash: filesHashOf(hashes) },
    manifest: isRelabelled ? JSON.stringify(manifest) : new TextDecoder().decode(text),
    layout: layoutOf(manifest, [...hashes.keys()]),
    isIrregular: Boolean(hasStrayLink || isRelabelled),
    readme: new TextDecoder().decode(readmeNames.map(name => texts.get(name)).find(Boolean)),
  }
}

export function checkIdentity({ info }: Contents, wanted: PackageVersion): void {
  if (idOf(info) === idOf(wanted)) return
  throw new AreError('invalid', `The tarball given as ${idOf(wanted)} holds ${idOf(info)}.`)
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
