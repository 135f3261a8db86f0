import { mkdirSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { hashOf } from '../../../../crypto/hash.ts'
import { type Declarations, shapesIn } from './declarations.ts'
import { type Entry, indexName, readIndex, writeIndex } from './image-index.ts'
import { trialLimits } from './limits.ts'
import type { ImageFile, PackageTask, Plan, Verdict } from './messages.ts'

/** What a package's types say, which is read only to make its image. */
export interface Types {
  /** The hashes of the files, beside its own, that they come from. */
  sources: string[]
  read(): Promise<Declarations>
}

/** Remembers what came of loading each plan: an image on disk, or the reason why there is none. */
export class Images {
  /** The least recently used comes first. */
  private readonly entries = new Map<string, Entry>()
  /** The files whose checksum has held since the start. */
  private readonly sound = new Map<string, ImageFile>()
  private sizeBytes = 0
  private saving: NodeJS.Timeout | undefined

  /** Images of files that are not `held` any more are deleted, and so is whatever is not listed. */
  constructor(
    private readonly folder: string,
    held: () => Set<string>,
    private readonly capBytes: number = trialLimits.imageCacheBytes,
  ) {
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    const listed = readIndex(folder)
    const hashes = listed.length > 0 ? held() : new Set()
    for (const [key, entry] of listed)
      if (entry.sources.every(hash => hashes.has(hash))) this.put(key, entry)
    for (const name of readdirSync(folder)) {
      if (name !== indexName && !this.entries.has(name))
        rmSync(join(folder, name), { force: true, recursive: true })
    }
  }

  /** Calls `perform` unless the plan is known not to load. */
  async use(
    plan: Plan,
    types: Types,
    perform: (image: PackageTask['image']) => Promise<Verdict>,
  ): Promise<Verdict> {
    const linked = plan.map(each => [each.filesHash, each.dependencies, each.main])
    const key = hashOf(JSON.stringify([linked, types.sources]))
    const file = join(this.folder, key)
    const known = this.entries.get(key)
    const isDoubtful = known?.refusal?.failure === 'passing'
    if (known?.refusal && (!isDoubtful || Date.now() - known.usedAt < trialLimits.retryMs)) {
      return known.refusal
    }
    if (known && !known.refusal) {
      const verdict = await perform({ file, sound: this.sound.get(key) })
      if (!verdict.isImageDamaged) return this.note(key, known, verdict)
      this.drop(key)
    }
    const declarations = await types.read()
    const hasPlace = this.makeRoom()
    const verdict = await perform({ file: hasPlace ? file : undefined, declarations })
    if (!hasPlace) return verdict
    this.saveSoon()
    const sources = plan.map(({ filesHash }) => filesHash)
    return this.note(key, { sources, shapes: shapesIn(declarations) }, verdict)
  }

  /** By the hash of a package's files. */
  known(): Map<string | undefined, Pick<Entry, 'shapes' | 'costMs'>> {
    return new Map([...this.entries.values()].map(entry => [entry.sources[0], entry]))
  }

  /** Deletes every image that holds the code of those files. */
  discard(filesHash: string): void {
    for (const [key, { sources }] of this.entries) if (sources.includes(filesHash)) this.drop(key)
  }

  save(): void {
    clearTimeout(this.saving)
    this.saving = undefined
    const lasting = [...this.entries].filter(([, { refusal }]) => refusal?.failure !== 'passing')
    try {
      if (this.entries.size > 0) writeIndex(this.folder, lasting)
    } catch {
      // Its images are made again after the next start.
    }
  }

  private saveSoon(): void {
    this.saving ??= setTimeout(() => this.save(), trialLimits.indexDelayMs).unref()
  }

  private note(key: string, made: Omit<Entry, 'sizeBytes' | 'usedAt'>, verdict: Verdict): Verdict {
    const { image, failure, costMs = made.costMs } = verdict
    const { sources, shapes } = made
    const usedAt = Date.now()
    if (failure || !image) this.drop(key)
    if (failure) this.put(key, { sizeBytes: 0, usedAt, sources, refusal: verdict })
    else if (image) {
      this.put(key, { sizeBytes: image.sizeBytes, usedAt, sources, shapes, costMs })
      this.sound.set(key, image)
    }
    return verdict
  }

  /**
   * Every search reads the images in about the same order. If each could push out the oldest, a
   * warehouse a little too large for the cache would never find one there.
   */
  private makeRoom(): boolean {
    for (const [key, { usedAt }] of this.entries) {
      if (!this.isFull() || Date.now() - usedAt < trialLimits.keptMs) break
      this.drop(key)
    }
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 })
    } catch {
      // Packages can be tried without it, only more slowly.
    }
    return !this.isFull()
  }

  private isFull(): boolean {
    return this.sizeBytes >= this.capBytes || this.entries.size >= trialLimits.images
  }

  private put(key: string, entry: Entry): void {
    this.forget(key)
    this.entries.set(key, entry)
    this.sizeBytes += entry.sizeBytes
  }

  private drop(key: string): void {
    if (this.entries.has(key)) rmSync(join(this.folder, key), { force: true })
    this.forget(key)
  }

  private forget(key: string): void {
    this.sizeBytes -= this.entries.get(key)?.sizeBytes ?? 0
    this.entries.delete(key)
    this.sound.delete(key)
  }
}
