// A file on its way. It has a hidden name beside its target, at which a later copy finds it.

import { constants } from 'node:fs'
import { access, type FileHandle, lstat, open, rm } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { hashOf } from '../../../../crypto/hash.ts'
import { AreError } from '../../../errors.ts'
import { lengthOf, type Pieces } from '../../../network/transport/frame-stream.ts'
import { renameWhenFree } from '../../../platform/rename.ts'
import { absent } from '../files/confinement.ts'
import type { Partials } from '../files/partials.ts'
import { type Entry, partialPrefix } from '../files/writing.ts'
import { copyLimits } from './limits.ts'

/** The real paths of those that are open. Two writers of one would each vouch for the other's bytes. */
const inUse = new Set<string>()

const nameOf = (entry: Entry): string =>
  `${partialPrefix}copy-${hashOf(basename(entry.hostPath)).slice(0, 32)}`

/** Anything but a plain file with one name may lead elsewhere, and so is not written to. */
export async function partialBytesOf(entry: Entry): Promise<number> {
  const stats = await lstat(join(entry.folder.hostPath, nameOf(entry))).catch(absent)
  return stats?.isFile() && stats.nlink === 1 ? stats.size : 0
}

export class PartialFile {
  private unflushedBytes = 0
  private isLeft = true
  private flushing: Promise<void> | undefined

  private constructor(
    readonly handle: FileHandle,
    private readonly entry: Entry,
    private readonly path: string,
    private readonly key: string,
    private readonly partials: Partials,
  ) {}

  /** Keeps the first `offset` bytes. A new file gets `mode`, and one that is replaced keeps its own. */
  static async open(
    entry: Entry,
    offset: number,
    mode: number,
    partials: Partials,
  ): Promise<PartialFile> {
    const path = join(entry.folder.hostPath, nameOf(entry))
    const key = join(entry.folder.realPath, nameOf(entry))
    if (inUse.has(key)) {
      // It may be this very copy from before a break, which ends once its link is found dead.
      const message = `Another copy is writing ${JSON.stringify(basename(entry.hostPath))}.`
      throw new AreError('unreachable', message)
    }
    inUse.add(key)
    partials.begin(key)
    let handle: FileHandle | undefined
    try {
      // A rename asks only the folder, and would replace a file that is marked read-only.
      if (entry.stats) await access(entry.hostPath, constants.W_OK)
      const isKept = offset > 0 && (await partialBytesOf(entry)) >= offset
      if (!isKept) await rm(path, { force: true })
      const { O_RDWR, O_APPEND, O_NOFOLLOW, O_CREAT, O_EXCL } = constants
      const flags = O_RDWR | O_APPEND | O_NOFOLLOW | (isKept ? 0 : O_CREAT | O_EXCL)
      const bits = (Number(entry.stats?.mode ?? mode) & 0o777) | 0o600
      handle = await open(path, flags, bits)
      if (entry.stats) await handle.chmod(bits)
      if (isKept) await handle.truncate(offset)
      return new PartialFile(handle, entry, path, key, partials)
    } catch (error) {
      inUse.delete(key)
      partials.end(key, { isLeft: true })
      await handle?.close()
      throw error
    }
  }

  async append(block: Pieces): Promise<void> {
    const { bytesWritten } = await this.handle.writev(block)
    // A disk that fills up takes a part without an error. Writing the rest brings it out.
    if (bytesWritten < lengthOf(block))
      await this.handle.appendFile(Buffer.concat(block).subarray(bytesWritten))
    this.unflushedBytes += lengthOf(block)
    if (this.unflushedBytes < copyLimits.flushBytes) return
    this.unflushedBytes = 0
    await this.flushing
    this.flushing = this.handle.datasync()
    // Whoever awaits it next gets the error.
    this.flushing.catch(() => {})
  }

  /** Gives it its real name. */
  async finish(signal: AbortSignal): Promise<void> {
    await this.flushing
    await this.handle.sync()
    await this.handle.close()
    signal.throwIfAborted()
    await renameWhenFree(this.path, this.entry.hostPath)
    this.isLeft = false
  }

  async close({ discards }: { discards: boolean }): Promise<void> {
    try {
      await this.handle.close()
      if (!discards) return
      await rm(this.path, { force: true })
      this.isLeft = false
    } finally {
      inUse.delete(this.key)
      this.partials.end(this.key, { isLeft: this.isLeft })
    }
  }
}
