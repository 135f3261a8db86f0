import { stat } from 'node:fs/promises'
import { setImmediate } from 'node:timers/promises'
import pLimit from 'p-limit'
import semver from 'semver'
import type { PackageMatch, PackageVersion } from '../../../agents/sdk/warehouse.ts'
import { hashOf } from '../../../crypto/hash.ts'
import type { Signer } from '../../../crypto/keys.ts'
import { AreError } from '../../errors.ts'
import type { Clock } from '../../platform/clock.ts'
import type { Store } from '../../platform/store/store.ts'
import { type AddOptions, type AddReport, addEach, type Outcome } from './adding.ts'
import { Catalog, type Papers } from './catalog.ts'
import { type Component, idOf } from './component.ts'
import type { Source } from './discover.ts'
import { type Contents, inspect, integrityOf } from './inspect.ts'
import { warehouseLimits } from './limits.ts'
import { type Manifest, oneLine } from './manifest.ts'
import { copyTarball, isRepackName, packFolder } from './pack.ts'
import { readmeWordsOf } from './readme-words.ts'
import { type Receipt, readReceipt, signReceipt } from './receipt.ts'
import { SearchIndex } from './search-index.ts'
import { Shelf } from './shelf.ts'
import { type Tag, Tags } from './tags.ts'

export type { Component }

export interface WarehouseParts {
  store: Store
  folder: string
  clock: Clock
  /** This peer, which signs for what is added here. */
  self: { name: string; signer: Signer }
}

/** A tarball that has been checked against its receipt. */
export interface Arrival {
  contents: Contents
  receipt: Receipt
  addedBy: string
}

/** A new reason to hold a tarball. With neither, it is only cached. */
export interface Claim {
  added?: boolean
  pin?: string
}

export type TarballName = PackageVersion & { integrity: string }

/**
 * The packages of one peer. The catalog says what is held; the shelf and the index may for a moment
 * hold more, never less. So a tarball arrives before its record, and goes after it.
 */
export class Warehouse {
  private readonly index = new SearchIndex()
  private readonly tags: Tags
  private readonly listeners = new Set<(changed: PackageVersion) => void>()
  /** Packages are shelved one at a time, so that two calls of `add` cannot both claim a version. */
  private readonly inTurn = pLimit(1)
  /** The hash of a tarball that is on its way to the shelf and has no record yet. */
  private arriving: string | undefined

  private constructor(
    private readonly parts: WarehouseParts,
    private readonly catalog: Catalog,
    private readonly shelf: Shelf,
  ) {
    this.tags = new Tags(parts.store, parts.clock)
  }

  static async open(parts: WarehouseParts): Promise<Warehouse> {
    const catalog = new Catalog(parts.store)
    const components = catalog.list()
    const integrities = components.flatMap(it => catalog.tarballs(it)).map(it => it.integrity)
    const warehouse = new Warehouse(parts, catalog, await Shelf.open(parts.folder, integrities))
    for (const component of components) {
      warehouse.reindex(component)
      await setImmediate()
    }
    return warehouse
  }

  /** Durable when it resolves. If it is aborted or the disk fails, what came in so far stays. */
  async add(paths: string[], options: AddOptions = {}): Promise<AddReport> {
    const report = await addEach(paths, options, source => this.takeIn(source, options))
    await this.parts.store.durable()
    return report
  }

  /** Keeps a copy of a tarball from another peer, under the receipt that it came with. */
  adopt(file: string, arrival: Arrival, claim: Claim): Promise<Component> {
    return this.shelf.withDraft(async draft => {
      await copyTarball(file, draft)
      return this.inTurn(() => this.shelve(draft, arrival, claim))
    })
  }

  count(): number {
    return this.catalog.count()
  }

  /** One tarball for each version: by name, then newest first. */
  list(): Component[] {
    return this.catalog.list()
  }

  /** One tarball for each version, newest first. */
  versions(name: string): Component[] {
    return this.catalog.versions(name)
  }

  /** Every tarball of one version. */
  tarballs(held: PackageVersion): Component[] {
    return this.catalog.tarballs(held)
  }

  allTarballs(): Component[] {
    return this.list().flatMap(component => this.tarballs(component))
  }

  tarball(wanted: TarballName): Component | undefined {
    return this.catalog.tarball(wanted)
  }

  tarballPath(component: Component): string {
    return this.shelf.pathOf(component.integrity)
  }

  isIntact(component: Component): Promise<boolean> {
    return this.shelf.isIntact(component.integrity)
  }

  /** Its package.json, with name and version in their normal spelling. */
  manifestOf(component: Component): Manifest {
    const { name, version } = component
    return { ...JSON.parse(this.manifestTextOf(component)), name, version }
  }

  manifestTextOf(component: Component): string {
    return this.paper('manifest', component)
  }

  /** The start of its README, or empty. */
  readmeOf(component: Component): string {
    return this.paper('readme', component)
  }

  receiptOf(component: Component): Receipt {
    return readReceipt(this.paper('receipt', component))
  }

  /** Tells of each version whose tarballs changed, once that is on disk. Returns how to stop. */
  onChange(listener: (changed: PackageVersion) => void): () => void {
    this.listeners.add(listener)
    return () => void this.listeners.delete(listener)
  }

  /** Returns undefined if the tarball has gone. */
  claim(wanted: TarballName, claim: Claim): Component | undefined {
    const held = this.catalog.tarball(wanted)
    if (!held || !(claim.added || claim.pin)) return held
    return this.put(withClaim(held, claim))
  }

  unpin(wanted: TarballName, pin: string): void {
    const held = this.catalog.tarball(wanted)
    if (held) this.put({ ...held, pins: held.pins.filter(other => other !== pin) })
  }

  /** Removes one version or all, and returns what it removed. Safe inside `store.atomically`. */
  remove(name: string, version?: string): Component[] {
    const wanted = version && semver.clean(version, { loose: true })
    const removed = this.versions(name).filter(
      component => version === undefined || component.version === wanted,
    )
    for (const component of removed.flatMap(it => this.tarballs(it))) this.drop(component)
    return removed
  }

  /** Removes one tarball. */
  drop(component: Component): void {
    this.catalog.delete(component)
    this.announce(component)
  }

  /** The version may be held by any peer. */
  setTag(name: string, tag: string, version: string): void {
    const clean = semver.clean(version, { loose: true })
    if (!clean)
      throw new AreError('invalid', `${oneLine(version)} is not a version, such as 1.2.3.`)
    this.tags.set(name, tag, clean)
  }

  /** Also overrides the tag where another peer set it earlier. */
  removeTag(name: string, tag: string): void {
    this.tags.set(name, tag, undefined)
  }

  tagsOf(name: string): Tag[] {
    return this.tags.of(name)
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
      const held = !full && this.catalog.get(match)
      if (!held) continue
      versionsOf.set(match.name, versions + 1)
      matches.push({ ...match, addedBy: held.addedBy })
    }
    return matches
  }

  private takeIn(source: Source, options: AddOptions): Promise<Outcome> {
    const { store, clock, self } = this.parts
    const { signal, replace = false, cached = false } = options
    if (store.failure) throw store.failure
    return this.shelf.withDraft(async draft => {
      const isTarball = source.kind === 'tarball'
      // Only the draft is read from here on, so a source that changes cannot belie its record.
      await (isTarball ? copyTarball : packFolder)(source.realPath, draft, signal)
      const contents = await inspect(draft, signal)
      const { name, version, filesHash } = contents.info
      const facts = {
        ...{ name, version, filesHash },
        manifestHash: hashOf(contents.manifest),
        integrity: await integrityOf(draft),
        sizeBytes: (await stat(draft)).size,
        original: isTarball && !isRepackName(source.path),
      }
      return this.inTurn(async () => {
        if (!(await this.wants(facts, replace, cached))) return 'unchanged'
        // A replacement is known by its later time, so that must not depend on the clock.
        const earlier = this.tarballs(facts).filter(it => it.addedBy === self.name)
        const addedAt = Math.max(Math.floor(clock.now()), ...earlier.map(it => it.addedAt + 1))
        const receipt = signReceipt(self.signer, { ...facts, addedAt })
        const arrival = { contents, receipt, addedBy: self.name }
        const component = await this.shelve(draft, arrival, { added: !cached })
        if (!cached) await this.displaceBy(component)
        return 'added'
      })
    })
  }

  private async wants(
    offered: TarballName & Pick<Component, 'filesHash' | 'original'>,
    replace: boolean,
    cached: boolean,
  ): Promise<boolean> {
    const foremost = this.catalog.get(offered)
    if (foremost && foremost.filesHash !== offered.filesHash) {
      if (replace) return true
      throw new AreError(
        'conflict',
        `The warehouse already holds ${idOf(foremost)} with different files. Give this one a new version, or add it with --replace.`,
      )
    }
    const standIns = this.tarballs(offered).filter(
      held =>
        (held.added || cached) &&
        (offered.original
          ? held.original && held.integrity === offered.integrity
          : held.filesHash === offered.filesHash),
    )
    for (const held of standIns) if (await this.isIntact(held)) return false
    return true
  }

  /** Other files go, unless pinned. A repack moves to the cache, since a lockfile may name it. */
  private async displaceBy(component: Component): Promise<void> {
    const others = (): Component[] =>
      this.tarballs(component).filter(other => other.integrity !== component.integrity)
    for (const other of others()) {
      const isAlike = other.filesHash === component.filesHash
      if (!isAlike && other.pins.length === 0) this.drop(other)
      else if (other.added && !(isAlike && other.original)) this.put({ ...other, added: false })
    }
    for (const other of others()) if (!(await this.isIntact(other))) this.drop(other)
  }

  private async shelve(draft: string, arrival: Arrival, claim: Claim): Promise<Component> {
    const { contents, receipt, addedBy } = arrival
    const { integrity, sizeBytes, original, addedAt } = receipt
    this.arriving = integrity
    try {
      await this.shelf.keep(draft, integrity)
    } finally {
      this.arriving = undefined
    }
    const held = this.catalog.tarball(receipt)
    // Mending a tarball that was added here does not make it someone else's.
    if (held?.added && addedBy !== this.parts.self.name) return this.put(withClaim(held, claim))
    const component: Component = {
      ...contents.info,
      ...{ integrity, sizeBytes, original, addedBy, addedAt },
      added: held?.added ?? false,
      pins: held?.pins ?? [],
    }
    const { manifest, readme } = contents
    const papers = { receipt: receipt.signed, manifest, readme, words: readmeWordsOf(readme) }
    return this.put(withClaim(component, claim), papers)
  }

  private put(component: Component, papers?: Papers): Component {
    this.catalog.put(component, papers)
    this.reindex(component)
    this.announce(component)
    return component
  }

  private announce(component: Component): void {
    const { name, version, integrity } = component
    this.parts.store.whenDurable(() => {
      // By now the same tarball may have come in again.
      if (!this.catalog.tarball(component) && integrity !== this.arriving)
        this.shelf.drop(integrity)
      this.reindex(component)
      for (const listener of this.listeners) listener({ name, version })
    })
  }

  private reindex(changed: PackageVersion): void {
    const held = this.catalog.get(changed)
    if (!held) this.index.delete(changed)
    else if (!this.index.has(held)) this.index.put(held, this.paper('words', held))
  }

  private paper<Kind extends keyof Papers>(kind: Kind, component: Component): Papers[Kind] {
    const paper = this.catalog.paper(kind, component)
    if (paper !== undefined) return paper
    throw new AreError('not-found', `${idOf(component)} has just been removed. Try again.`)
  }
}

function withClaim(component: Component, { added = false, pin }: Claim): Component {
  const pins = pin === undefined ? component.pins : [...new Set([...component.pins, pin])]
  return { ...component, added: component.added || added, pins }
}
