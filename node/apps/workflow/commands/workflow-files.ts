// Files cross the API as bytes, so the peer needs no way into the caller's folders.

import { existsSync } from 'node:fs'
import { mkdir, readFile, stat, writeFile } from 'node:fs/promises'
import { basename, parse, resolve } from 'node:path'
import type { VersionView } from '../../../../agents/apps/workflow/formats/views.ts'
import type { InputOf } from '../../../doors/api/operations.ts'
import type { Client } from '../../../doors/cli/client.ts'
import { AreError, hasCode } from '../../../errors.ts'
import { MiB } from '../../../limits.ts'
import { workflowLimits } from '../limits.ts'

type HandedIn = NonNullable<InputOf<'agenda-done'>['files']>[number]

export async function readWithin(path: string, mostBytes: number): Promise<Buffer> {
  const found = await stat(path).catch(error => {
    if (!hasCode(error, 'ENOENT')) throw error
    throw new AreError('not-found', `There is no file ${path}. Check its path.`)
  })
  if (found.isDirectory()) throw new AreError('invalid', `${path} is a folder. Name one file.`)
  if (found.size > mostBytes)
    throw new AreError('invalid', `${path} is over ${mostBytes / MiB} MiB, which is the limit.`)
  return readFile(path)
}

export async function handedIn(given: string[]): Promise<HandedIn[]> {
  const files = await Promise.all(given.map(readNamed))
  const sizeBytes = files.reduce((sum, { base64 }) => sum + Buffer.byteLength(base64, 'base64'), 0)
  if (sizeBytes <= workflowLimits.uploadBytes) return files
  throw new AreError(
    'invalid',
    `The files are over ${workflowLimits.uploadBytes / MiB} MiB together.`,
  )
}

/** Reads `FILE` or `DELIVERABLE=FILE`. A file's own name may hold a `=`. */
async function readNamed(given: string): Promise<HandedIn> {
  const [, deliverable, path = given] = (!existsSync(given) && /^(.+?)=(.+)$/.exec(given)) || []
  const bytes = await readWithin(path, workflowLimits.fileBytes)
  return { deliverable, name: basename(path), base64: bytes.toString('base64') }
}

/** Someone else chose the name, so it never replaces a file. */
export async function fetchFile(
  client: Client,
  which: InputOf<'workflow-file'>,
  folder: string,
): Promise<VersionView & { path: string }> {
  const { base64, ...version } = await client.call('workflow-file', which)
  const { base, name, ext } = parse(version.name)
  const bytes = Buffer.from(base64, 'base64')
  await mkdir(folder, { recursive: true })
  // A second round mostly brings a file of the first one's name.
  const ownName = `${name}.v${version.version}-${version.hash.slice(0, 6)}${ext}`
  for (const path of [base, ownName].map(it => resolve(folder, it)))
    if (await isSaved(path, bytes)) return { ...version, path }
  const message = `${resolve(folder, ownName)} exists and differs. Name another folder with --out.`
  throw new AreError('conflict', message)
}

async function isSaved(path: string, bytes: Buffer): Promise<boolean> {
  try {
    await writeFile(path, bytes, { flag: 'wx' })
    return true
  } catch (error) {
    if (!hasCode(error, 'EEXIST')) throw error
    return bytes.equals(await readFile(path))
  }
}
