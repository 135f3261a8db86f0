// The only way from an agent's path to the disk.
import { type BigIntStats, constants } from 'node:fs'
import { type FileHandle, open, readlink, realpath, stat } from 'node:fs/promises'
import { join, sep } from 'node:path'
import { AreError, hasCode } from '../../../errors.ts'

/** What no share gives away, though its folder may contain it. */
export interface Secrets {
  folder: string
  /** Known by inode, so that a hard link or a second mount does not reach them either. */
  files: string[]
}

export interface Opened {
  handle: FileHandle
  stats: BigIntStats
  /** For the host's use only. On Linux it stays this very file, whatever is renamed meanwhile. */
  hostPath: string
  /** Where it was when it was opened. */
  realPath: string
}

// Without O_NONBLOCK, a FIFO that is swapped in after the check would wait for a writer.
const readOnly = constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY
const isLinux = process.platform === 'linux'

/** The names along an agent's path. */
export function namesOf(path: string): string[] {
  const names = path.split('/').filter(name => name !== '' && name !== '.')
  const isOdd = path.includes('\0') || (sep === '\\' && /[\\:]/.test(path))
  if (!isOdd && !path.startsWith('/') && !names.includes('..')) return names
  throw new AreError(
    'invalid',
    `${JSON.stringify(path)} is not a path inside a share. Write it from the share's top, without "..", as in "nginx/error.log".`,
  )
}

export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep)
}

/** One shared folder, for the length of one call. */
export class Confinement {
  private readonly handles = new Set<FileHandle>()

  private constructor(
    private readonly root: string,
    private readonly hiddenFolders: string[],
    private readonly hiddenFiles: BigIntStats[],
  ) {}

  /** Undefined if the folder is not there. */
  static async of(folder: string, secrets: Secrets): Promise<Confinement | undefined> {
    const [root, home, ...files] = await Promise.all([
      realpath(folder).catch(absent),
      realpath(secrets.folder),
      ...secrets.files.map(file => stat(file, { bigint: true }).catch(absent)),
    ])
    if (root === undefined) return undefined
    // /proc shows this process's memory and environment.
    const hiddenFiles = files.filter(file => file !== undefined)
    return new Confinement(root, [home, '/proc', '/sys'], hiddenFiles)
  }

  /** A regular file or a folder. All else, and all that lies outside, looks as if it were not there. */
  async open(names: string[]): Promise<Opened | undefined> {
    const asked = join(this.root, ...names)
    // Why a path does not resolve is not told, since the reason may lie outside.
    const real = await realpath(asked).catch(() => undefined)
    if (real === undefined || !this.holds(real)) return undefined
    const before = await stat(real, { bigint: true }).catch(absent)
    if (!before || !this.shows(before)) return undefined
    const handle = await open(real, readOnly | constants.O_NOFOLLOW).catch(absent)
    if (!handle) return undefined
    this.handles.add(handle)

    // Any folder on the way may have become a link since the check, so ask what was really opened.
    const stats = await handle.stat({ bigint: true })
    const hostPath = isLinux ? `/proc/self/fd/${handle.fd}` : real
    const realPath = isLinux ? await readlink(hostPath) : real
    const isInside = isLinux
      ? this.holds(realPath)
      : (await realpath(real)) === real && isSame(stats, await stat(real, { bigint: true }))
    if (isInside && this.shows(stats)) return { handle, stats, hostPath, realPath }
    await this.release(handle)
    return undefined
  }

  /** Looks at something and closes it again. What may not be opened counts as absent. */
  async peek<T>(names: string[], look: (opened: Opened) => T): Promise<Awaited<T> | undefined> {
    const opened = await this.open(names).catch(error => {
      if (!hasCode(error, 'EACCES') && !hasCode(error, 'EPERM')) throw error
    })
    if (!opened) return undefined
    try {
      return await look(opened)
    } finally {
      await this.release(opened.handle)
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.handles].map(handle => this.release(handle)))
  }

  release(handle: FileHandle): Promise<void> {
    this.handles.delete(handle)
    return handle.close()
  }

  holds(real: string): boolean {
    return isWithin(this.root, real) && !this.hiddenFolders.some(folder => isWithin(folder, real))
  }

  shows(stats: BigIntStats): boolean {
    const isOrdinary = stats.isFile() || stats.isDirectory()
    return isOrdinary && !this.hiddenFiles.some(secret => isSame(secret, stats))
  }
}

function isSame(one: BigIntStats, other: BigIntStats): boolean {
  return one.dev === other.dev && one.ino === other.ino
}

export function absent(error: unknown): undefined {
  if (['ENOENT', 'ENOTDIR', 'ELOOP', 'ENXIO'].some(code => hasCode(error, code))) return undefined
  throw error
}

/** Fewer bytes than `length` only at the file's end. */
export async function readRange(file: Opened, offset: number, length: number): Promise<Buffer> {
  const bytes = Buffer.allocUnsafeSlow(Math.max(Math.min(length, sizeOf(file) - offset), 0))
  let filled = 0
  while (filled < bytes.length) {
    const left = bytes.length - filled
    const { bytesRead } = await file.handle.read(bytes, filled, left, offset + filled)
    if (bytesRead === 0) break
    filled += bytesRead
  }
  // The rest is memory that was never cleared, and the buffer may be handed to another thread.
  return bytes.fill(0, filled).subarray(0, filled)
}

/** As it was when the file was opened. */
export function sizeOf({ stats }: Pick<Opened, 'stats'>): number {
  return Number(stats.size)
}

export function modifiedAtOf({ stats }: Pick<Opened, 'stats'>): number {
  return Number(stats.mtimeNs / 1000n) / 1000
}
