import { mkdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { hashOf } from '../../../../crypto/hash.ts'
import { trialLimits } from './limits.ts'
import type { Plan, Task, Verdict } from './messages.ts'

interface Entry {
  sizeBytes: number
  usedAt: number
  /** The hashes of the packages' files that it was made of. */
  sources: string[]
  /** Of a package that does not load. */
  refusal?: Verdict
}

/** Remembers what came of loading each plan: an image on disk, or the reason why there is none. */
export class Images {
  /** The least recently used comes first. */
  private readonly entries = new Map<string, Entry>()
  private sizeBytes = 0

  constructor(
    private readonly folder: string,
    private readonly capBytes: number = trialLimits.imageCacheBytes,
  ) {}

  /** Calls `perform` unless the plan is known not to load. */
  async use(plan: Plan, perform: (image: Task['image']) => Promise<Verdict>): Promise<Verdict> {
    const key = hashOf(
      JSON.stringify(plan.map(each => [each.filesHash, each.dependencies, each.main])),
    )
    const known = this.entries.get(key)
    const isDoubtful = known?.refusal?.failure === 'passing'
    if (known?.refusal && (!isDoubtful || Date.now() - known.usedAt < trialLimits.retryMs)) {
      return known.refusal
    }
    const stored = known !== undefined && !known.refusal
    const hasPlace = stored || this.makeRoom()
    const verdict = await perform(hasPlace ? { file: join(this.folder, key), stored } : undefined)
    const sizeBytes = verdict.imageBytes ?? (stored ? known.sizeBytes : undefined)
    if (verdict.failure || sizeBytes === undefined) this.drop(key)
    const sources = plan.map(({ filesHash }) => filesHash)
    if (verdict.failure && hasPlace) this.put(key, { sizeBytes: 0, sources, refusal: verdict })
    else if (sizeBytes !== undefined) this.put(key, { sizeBytes, sources })
    return verdict
  }

  /** Deletes every image that holds the code of those files. */
  discard(filesHash: string): void {
    for (const [key, { sources }] of this.entries) if (sources.includes(filesHash)) this.drop(key)
  }

  /**
   * Every search reads the images in the same order. If each could push out the oldest, a warehouse
   * a little too large for the cache would never find one there.
   */
  private makeRoom(): boolean {
    for (const [key, { usedAt }] of this.entries) {
      if (!this.isFull() || Date.now() - usedAt < trialLimits.keptMs) break
      this.drop(key)
    }
    try {
      mkdirSync(this.folder, { recursive: true })
    } catch {
      // Packages can be tried without it, only more slowly.
    }
    return !this.isFull()
  }

  private isFull(): boolean {
    return this.sizeBytes >= this.capBytes || this.entries.size >= trialLimits.images
  }

  private put(key: string, entry: Omit<Entry, 'usedAt'>): void {
    this.forget(key)
    this.entries.set(key, { ...entry, usedAt: Date.now() })
    this.sizeBytes += entry.sizeBytes
  }

  private drop(key: string): void {
    if (this.entries.has(key)) rmSync(join(this.folder, key), { force: true })
    this.forget(key)
  }

  private forget(key: string): void {
    this.sizeBytes -= this.entries.get(key)?.sizeBytes ?? 0
    this.entries.delete(key)
  }
}
