// The only way for an agent to change the disk.

import { type BigIntStats, constants } from 'node:fs'
import {
  access,
  lstat,
  mkdir,
  open,
  readdir,
  realpath,
  rm,
  rmdir,
  writeFile,
} from 'node:fs/promises'
import { join } from 'node:path'
import { AreError, hasCode } from '../../../errors.ts'
import { renameWhenFree } from '../../../platform/rename.ts'
import { FileError } from '../file-error.ts'
import { absent, type Confinement, isWithin, type Opened } from './confinement.ts'
import type { Partials } from './partials.ts'

/** A file has such a name until it is whole. Listings leave those out. */
export const partialPrefix = '.are-partial-'

/**
 * The real paths through which an agent could take over the peer: its code, and what its home links
 * to, such as settings that are kept among dotfiles. Those are replaced by way of a `.new` file.
 */
export async function offLimits(home: string, code: string[]): Promise<string[]> {
  const entries = await readdir(home, { withFileTypes: true }).catch(absent)
  const links = (entries ?? []).filter(it => it.isSymbolicLink()).map(it => join(home, it.name))
  const real = await Promise.all([...links, ...code].map(path => realpath(path).catch(() => path)))
  return real.flatMap(path => [path, `${path}.new`])
}

/** A name in a folder that is open, and so cannot be swapped for a link meanwhile. */
export interface Entry {
  folder: Opened
  hostPath: string
  /** Of what has the name now: a regular file, a folder, or nothing. */
  stats: BigIntStats | undefined
}

type Data = string | Uint8Array | AsyncIterable<Uint8Array>

export class WritableShare {
  constructor(
    readonly confinement: Confinement,
    private readonly offLimits: string[],
    readonly partials: Partials,
  ) {}

  /** Whole or not at all. A second try with the same `id` clears what a crash has left of the first. */
  async write(
    names: string[],
    data: Data,
    { id, signal }: { id: string; signal: AbortSignal },
  ): Promise<void> {
    const { folder, hostPath, stats } = await this.entry(names)
    if (stats?.isDirectory()) throw new FileError('EISDIR', `${labelOf(names)} is a folder.`)
    // A rename asks only the folder, and would replace a file that is marked read-only.
    if (stats) await access(hostPath, constants.W_OK)
    const name = partialPrefix + id.replace(/\W/g, '-')
    const [partial, realPath] = [join(folder.hostPath, name), join(folder.realPath, name)]
    this.partials.begin(realPath)
    let isLeft = true
    try {
      await rm(partial, { force: true })
      await writeNew(partial, data, stats && Number(stats.mode) & 0o777, signal)
      signal.throwIfAborted()
      await renameWhenFree(partial, hostPath)
      isLeft = false
    } catch (error) {
      await rm(partial, { force: true })
      isLeft = false
      signal.throwIfAborted()
      throw error
    } finally {
      this.partials.end(realPath, { isLeft })
    }
    await syncFolder(folder)
  }

  /** A file or an empty folder. One that is not there is no error, so a second try is harmless. */
  async remove(names: string[]): Promise<void> {
    const folder = await this.confinement.open(names.slice(0, -1))
    if (!folder?.stats.isDirectory()) {
      // It may be absent only to the agent, who must not be told that the file is gone.
      await this.folderAt(names.slice(0, -1), false)
      return
    }
    const { hostPath, stats } = await this.entryIn(folder, names)
    if (!stats) return
    await (stats.isDirectory() ? rmdir(hostPath) : rm(hostPath, { force: true }))
    await syncFolder(folder)
  }

  /** Where a file may be put. It makes the folders on the way. */
  async entry(names: string[]): Promise<Entry> {
    const folder = await this.folderAt(names.slice(0, -1), true)
    if (folder) return this.entryIn(folder, names)
    throw new FileError('ENOENT', `The folder of ${labelOf(names)} was removed meanwhile.`)
  }

  async folderAt(names: string[], makes: boolean): Promise<Opened | undefined> {
    let folder = await this.confinement.open([])
    for (let depth = 1; folder && depth <= names.length; depth++) {
      const way = names.slice(0, depth)
      let next = await this.confinement.open(way)
      if (!next) {
        const { hostPath } = await this.entryIn(folder, way)
        if (!makes) return undefined
        await mkdir(hostPath).catch(error => {
          if (!hasCode(error, 'EEXIST')) throw error
        })
        await syncFolder(folder)
        next = await this.confinement.open(way)
      }
      if (next?.stats.isFile())
        throw new FileError('ENOTDIR', `${labelOf(way)} is a file, and not a folder.`)
      await this.confinement.release(folder.handle)
      folder = next
    }
    return folder
  }

  /** A link is never replaced or removed: the peer may reach its home or its code through it. */
  async entryIn(folder: Opened, names: string[]): Promise<Entry> {
    const name = names.at(-1)
    if (name === undefined) throw new AreError('invalid', 'Name a file inside the share.')
    const hostPath = join(folder.hostPath, name)
    const stats = await lstat(hostPath, { bigint: true }).catch(absent)
    const real = join(folder.realPath, name)
    // Some disks ignore letter case.
    const isOpen =
      this.confinement.holds(real) &&
      !this.offLimits.some(path => isWithin(path.toLowerCase(), real.toLowerCase())) &&
      !name.toLowerCase().startsWith(partialPrefix)
    if (isOpen && (!stats || this.confinement.shows(stats))) return { folder, hostPath, stats }
    const message = `${labelOf(names)} cannot be changed: it is a link or a special file, or belongs to the peer itself.`
    throw new AreError('forbidden', message)
  }
}

async function writeNew(
  path: string,
  data: Data,
  mode: number | undefined,
  signal: AbortSignal,
): Promise<void> {
  const file = await open(path, 'wx', mode)
  try {
    if (mode !== undefined) await file.chmod(mode)
    await writeFile(file, data, { signal })
    await file.sync()
  } finally {
    await file.close()
  }
}

function labelOf(names: string[]): string {
  return JSON.stringify(names.join('/'))
}

/** Windows cannot flush a folder. */
export async function syncFolder({ handle }: Opened): Promise<void> {
  if (process.platform !== 'win32') await handle.sync()
}
