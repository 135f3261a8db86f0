import { createReadStream } from 'node:fs'
import { mkdir, readdir, rm, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { extract, type ReadEntry } from 'tar'
import { AreError, hasCode, messageOf } from '../../../errors.ts'
import { checkTarballSize, isFile } from './archive.ts'
import { type Component, idOf } from './component.ts'
import { type Contents, inspect, integrityOf } from './inspect.ts'

export type Expected = Pick<
  Component,
  'name' | 'version' | 'integrity' | 'filesHash' | 'isIrregular'
>

/** Writes a package's files into a new or empty folder, once they have passed every check. */
export async function unpackVerified(
  tarballFile: string,
  expected: Expected,
  outDir: string,
): Promise<void> {
  await checkEmpty(outDir)
  await verifyTarball(tarballFile, expected)
  const created = await mkdir(outDir, { recursive: true }).catch(error => {
    throw unwritable(outDir, error)
  })
  try {
    await extractInto(outDir, tarballFile)
  } catch (error) {
    const written = created ? [created] : (await readdir(outDir)).map(name => join(outDir, name))
    for (const path of written) await rm(path, { recursive: true, force: true, maxRetries: 3 })
    throw unwritable(outDir, error)
  }
}

export async function verifyTarball(tarballFile: string, expected: Expected): Promise<Contents> {
  const refusal = (fault: string): AreError =>
    new AreError(
      'invalid',
      `This copy of ${idOf(expected)} ${fault}, so it was not used. Add the package again on the peer that holds it.`,
    )
  const stats = await stat(tarballFile).catch(error => {
    throw refusal(`cannot be read (${messageOf(error)})`)
  })
  checkTarballSize(stats.size)
  if ((await integrityOf(tarballFile)) !== expected.integrity) {
    throw refusal('does not match the hash of its tarball')
  }
  const contents = await inspect(
    tarballFile,
    expected.isIrregular && { linksMayStray: true, listedAs: expected },
  )
  const { info } = contents
  if (info.filesHash !== expected.filesHash) throw refusal('does not match the hash of its files')
  if (idOf(info) !== idOf(expected)) throw refusal(`is in fact ${idOf(info)}`)
  return contents
}

/** Each chunk is written at once: for many small files that is five times as fast. */
async function extractInto(outDir: string, tarballFile: string): Promise<void> {
  const unpacker = extract({
    sync: true,
    cwd: outDir,
    strip: 1,
    strict: true,
    preserveOwner: false,
    noMtime: true,
    // A path that occurs twice takes the mode of its last entry too.
    unlink: true,
    // Its size has been checked, and a file of zeros is no fault.
    maxDecompressionRatio: Number.POSITIVE_INFINITY,
    filter: (_path, entry) => asPlainFile(entry as ReadEntry),
  })
  let failure: unknown
  unpacker.on('error', error => {
    failure ??= error
  })
  for await (const chunk of createReadStream(tarballFile)) {
    if (!failure) unpacker.write(chunk)
  }
  if (!failure) unpacker.end()
  if (failure) throw failure
}

async function checkEmpty(outDir: string): Promise<void> {
  const names = await readdir(outDir).catch(error => {
    if (hasCode(error, 'ENOENT')) return []
    throw unwritable(outDir, error)
  })
  if (names.length > 0) {
    throw new AreError('conflict', `${outDir} is not empty. Name a new or empty folder.`)
  }
}

function asPlainFile(entry: ReadEntry): boolean {
  entry.mode = (entry.mode ?? 0) & 0o100 ? 0o755 : 0o644
  return isFile(entry)
}

function unwritable(outDir: string, error: unknown): AreError {
  if (hasCode(error, 'ENOTDIR')) {
    return new AreError('conflict', `${outDir} is not a folder. Name a new or empty folder.`)
  }
  return new AreError(
    'disk',
    `Cannot unpack into ${outDir} (${messageOf(error)}). Check its permissions and free space.`,
  )
}
