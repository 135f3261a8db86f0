import { randomUUID } from 'node:crypto'
import { mkdir, open, readdir, rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'

/** One file for each layer of a base. A file counts once the store names it, and goes when it no longer does. */
export class BaseFiles {
  private holds = 0
  private isSweepDue = false

  constructor(
    private readonly folder: string,
    /** Waits until what it tells is on disk. */
    private readonly filesInUse: () => Promise<string[]>,
    private readonly detach: (work: () => Promise<void>) => void,
    private readonly onDeleted: (path: string) => void,
  ) {}

  pathOf(file: string): string {
    return join(this.folder, file)
  }

  /** Has `write` make a new file, and sees that its name outlasts a power cut. Needs a hold. */
  async create<T>(write: (path: string) => Promise<T>): Promise<T> {
    const file = `${randomUUID()}.graph`
    this.isSweepDue = true
    await mkdir(this.folder, { recursive: true, mode: 0o700 })
    const written = await write(this.pathOf(file))
    // Windows cannot sync a folder.
    const folders = process.platform === 'win32' ? [] : [this.folder, dirname(this.folder)]
    for (const folder of folders) {
      const handle = await open(folder)
      await handle.sync().finally(() => handle.close())
    }
    return written
  }

  /** No file is deleted while `work` runs. */
  async hold<T>(work: () => Promise<T>): Promise<T> {
    this.holds++
    try {
      return await work()
    } finally {
      this.holds--
      if (this.isSweepDue) this.sweep()
    }
  }

  sweep(): void {
    this.isSweepDue = this.holds > 0
    if (!this.isSweepDue) this.detach(() => this.deleteUnused())
  }

  private async deleteUnused(): Promise<void> {
    const present = await readdir(this.folder).catch(() => [])
    // A load that is under way has made a file that the store does not name yet.
    if (this.holds > 0) return this.sweep()
    const inUse = new Set(await this.filesInUse())
    for (const file of present) {
      if (this.holds > 0) return this.sweep()
      if (!file.endsWith('.graph') || inUse.has(file)) continue
      await rm(this.pathOf(file), { force: true })
      this.onDeleted(this.pathOf(file))
    }
  }
}
