import { stat } from 'node:fs/promises'
import { setImmediate } from 'node:timers/promises'
import semver from 'semver'
import type { PackageMatch } from '../../../agents/sdk/warehouse.ts'
import { AreError, hasCode, messageOf } from '../../errors.ts'
import type { Clock } from '../../platform/clock.ts'
import type { Store } from '../../platform/store/store.ts'
import { Catalog } from './catalog.ts'
import { type Component, idOf } from './component.ts'
import { discover, reasonOf, type Skipped, type Source } from './discover.ts'
import { inspect, integrityOf } from './inspect.ts'
import { warehouseLimits } from './limits.ts'
import { copyTarball, packFolder } from './pack.ts'
import { readmeWordsOf } from './readme-words.ts'
import { SearchIndex } from './search-index.ts'
import { Shelf } from './shelf.ts'

export type { Component }

export interface WarehouseParts {
  store: Store
  folder: string
  clock: Clock
}

export interface AddProgress {
  done: number
  total: number
  /** The package that has just been dealt with. */
  path: string
}

export interface AddOptions {
  onProgress?(progress: AddProgress): void
  signal?: AbortSignal
}

export interface AddReport {
  /** Includes originals that replaced a repack, and damaged tarballs that were mended. */
  added: number
  unchanged: number
  skipped: Skipped[]
}

type Outcome = 'added' | 'unchanged'

const diskFaults = ['ENOSPC', 'EDQUOT', 'EROFS']

/**
 * The packages of one peer. The catalog says what is held; the shelf and the index may for a moment
 * hold more, never less. So a tarball arrives before its record, and goes after it.
 */
export class Warehouse {
  private readonly index = new SearchIndex()
  /** Packages come in one at a time, so that two calls of `add` cannot both claim a version. */
  private intake: Promise<unknown> = Promise.resolve()
  /** The hash of a tarball that is on its way to the shelf and has no record yet. */
  private arriving: string | undefined

  private constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly catalog: Catalog,
    private readonly shelf: Shelf,
  ) {}

  static async open({ store, folder, clock }: WarehouseParts): Promise<Warehouse> {
    const catalog = new Catalog(store)
    const components = catalog.list()
    const integrities = components.map(component => component.integrity)
    const warehouse = new Warehouse(store, clock, catalog, await Shelf.open(folder, integrities))
    for (const component of components) {
      warehouse.index.put(component, catalog.readmeOf(component))
      await setImmediate()
    }
    return warehouse
  }

  /** Durable when it resolves. If it is aborted or the disk fails, what came in so far stays. */
  async add(paths: string[], { onProgress, signal }: AddOptions = {}): Promise<AddReport> {
    const { sources, skipped } = await discover(paths, signal)
    const report: AddReport = { added: 0, unchanged: 0, skipped }
    for (const [index, source] of sources.entries()) {
      const outcome = this.intake.then(() => this.takeIn(source, signal))
      this.intake = outcome.catch(() => {})
      try {
        report[await outcome]++
      } catch (error) {
        signal?.throwIfAborted()
        if (this.store.failure) throw this.store.failure
        if (diskFaults.some(code => hasCode(error, code))) throw cannotStore(source, error)
        skipped.push({ path: source.path, reason: reasonOf(error) })
      }
      onProgress?.({ done: index + 1, total: sources.length, path: source.path })
    }
    await this.store.durable()
    return report
  }

  count(): number {
    return this.catalog.count()
  }

  /** By name, then newest first. */
  list(): Component[] {
    return this.catalog.list()
  }

  /** Newest first. */
  versions(name: string): Component[] {
    return this.catalog.versions(name)
  }

  /** Removes one version or all, and returns what it removed. Safe inside `store.atomically`. */
  remove(name: string, version?: string): Component[] {
    const wanted = version && semver.clean(version, { loose: true })
    const removed = this.versions(name).filter(
      component => version === undefined || component.version === wanted,
    )
    for (const component of removed) {
      this.catalog.delete(component)
      this.discardWhenDurable(component)
    }
    return removed
  }

  /** Best first. `limit` counts names: each comes with its matching versions. */
  search(words: string, limit: number): PackageMatch[] {
    const matches: PackageMatch[] = []
    const versionsOf = new Map<string, number>()
    for (const match of this.index.search(words)) {
      const versions = versionsOf.get(match.name) ?? 0
      const full = versions
        ? versions >= warehouseLimits.versionsPerMatch
        : versionsOf.size >= limit
      if (full || !this.catalog.get(match)) continue
      versionsOf.set(match.name, versions + 1)
      matches.push(match)
    }
    return matches
  }

  tarballPath(component: Component): string {
    return this.shelf.pathOf(component.integrity)
  }

  private takeIn(source: Source, signal?: AbortSignal): Promise<Outcome> {
    return this.shelf.withDraft(async draft => {
      signal?.throwIfAborted()
      if (this.store.failure) throw this.store.failure
      const original = source.kind === 'tarball'
      // Only the draft is read from here on, so a source that changes cannot belie its record.
      await (original ? copyTarball : packFolder)(source.realPath, draft, signal)
      const { info, readme } = await inspect(draft, signal)
      const component: Component = {
        ...info,
        integrity: await integrityOf(draft),
        sizeBytes: (await stat(draft)).size,
        original,
        addedAt: this.clock.now(),
      }
      if (!(await this.wants(component))) return 'unchanged'
      await this.keep(component, draft, readme)
      return 'added'
    })
  }

  private async wants(component: Component): Promise<boolean> {
    const held = this.catalog.get(component)
    if (!held) return true
    if (held.filesHash !== component.filesHash) {
      const id = idOf(held)
      throw new AreError(
        'conflict',
        `The warehouse already holds ${id} with different files. Give this one a new version, or run \`are remove ${id}\` first.`,
      )
    }
    if (component.original && !held.original) return true
    return !(await this.shelf.isIntact(held.integrity))
  }

  private async keep(component: Component, draft: string, readme: string): Promise<void> {
    const words = readmeWordsOf(readme)
    this.arriving = component.integrity
    try {
      await this.shelf.keep(draft, component.integrity)
    } finally {
      this.arriving = undefined
    }
    const replaced = this.catalog.get(component)
    this.catalog.put(component, words)
    this.index.put(component, words)
    if (replaced) this.discardWhenDurable(replaced)
  }

  private discardWhenDurable(component: Component): void {
    this.store.whenDurable(() => {
      // By now the same version may have come in again.
      const held = this.catalog.get(component)
      if (!held) this.index.delete(component)
      const needed = [held?.integrity, this.arriving].includes(component.integrity)
      if (!needed) this.shelf.drop(component.integrity)
    })
  }
}

function cannotStore(source: Source, error: unknown): AreError {
  return new AreError(
    'disk',
    `${source.path} cannot be stored (${messageOf(error)}). The packages before it were added. Free some space, then add the rest.`,
  )
}
