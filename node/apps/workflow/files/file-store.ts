import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { type Hash, hashOf } from '../../../../crypto/hash.ts'
import { AreError, messageOf } from '../../../errors.ts'
import { renameDurably } from '../../../platform/disk-files.ts'
import type { FileRef } from '../record/acts.ts'
import { refOf, type Upload } from './uploads.ts'

/** The files of deliverables: a folder for each instance, and in it each file under its hash. */
export class FileStore {
  private readonly uploads = new Set<Map<FileRef, Uint8Array>>()

  constructor(
    private readonly folder: string,
    /** For files on their way in, which a backup must not copy while they grow. */
    private readonly staging: string,
    private readonly onChange: (instance: string) => void,
  ) {}

  pathOf(instance: string, hash: Hash): string {
    return join(this.folder, instance, hash)
  }

  has(instance: string, hash: Hash): boolean {
    return existsSync(this.pathOf(instance, hash))
  }

  /** Where a file lies while it arrives. */
  async partOf(instance: string, name: string): Promise<string> {
    for (const folder of [this.folder, this.staging])
      await mkdir(join(folder, instance), { recursive: true, mode: 0o700 })
    return join(this.staging, instance, `${name}.part`)
  }

  /** Holds a person's files while `work` has them signed for. No agent's turn carries the bytes. */
  async withUploads<T>(uploads: Upload[], work: (files: FileRef[]) => Promise<T>): Promise<T> {
    const batch = new Map(uploads.map(upload => [refOf(upload), upload.bytes]))
    this.uploads.add(batch)
    return work([...batch.keys()]).finally(() => this.uploads.delete(batch))
  }

  /** Resolves once the files are on disk, so that an act may name them. */
  async adopt(instance: string, files: FileRef[]): Promise<void> {
    const held = [...this.uploads].flatMap(batch => [...batch])
    for (const { hash, name, sizeBytes } of files) {
      const [, bytes] = held.find(([file]) => file.hash === hash) ?? []
      if (bytes?.length !== sizeBytes)
        throw new AreError('invalid', `${name} was not uploaded. Give files through the API.`)
      const part = await this.partOf(instance, randomUUID())
      try {
        await writeFile(part, bytes)
        await this.keep(instance, hash, part)
      } catch (error) {
        await rm(part, { force: true })
        throw new AreError(
          'disk',
          `${name} cannot be stored (${messageOf(error)}). Free some space.`,
        )
      }
    }
  }

  async keep(instance: string, hash: Hash, part: string): Promise<void> {
    await renameDurably(part, this.pathOf(instance, hash))
    this.onChange(instance)
  }

  /** A file that has changed on disk is dropped, so that it is fetched again. */
  async read(instance: string, hash: Hash): Promise<Buffer> {
    const bytes = await readFile(this.pathOf(instance, hash))
    if (hashOf(bytes) === hash) return bytes
    await rm(this.pathOf(instance, hash))
    this.onChange(instance)
    const message = "This peer's copy of the file was damaged, and is being fetched again."
    throw new AreError('disk', message)
  }

  forget(instance: string): Promise<void> {
    return rm(join(this.folder, instance), { recursive: true, force: true })
  }
}
