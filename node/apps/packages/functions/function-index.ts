import { setImmediate } from 'node:timers/promises'
import { LRUCache } from 'lru-cache'
import type { Undecided } from '../../../../agents/apps/packages/formats/search.ts'
import type { PackageVersion } from '../../../../agents/apps/packages/sdk/warehouse.ts'
import { messageOf } from '../../../errors.ts'
import { LazyThread } from '../../../platform/threads/lazy-thread.ts'
import { isTree } from '../source/tree.ts'
import { type Component, idOf, keepingOf } from '../warehouse/component.ts'
import { oneLine } from '../warehouse/manifest.ts'
import type { SearchIndex } from '../warehouse/search-index.ts'
import { type Exported, type Outline, withDeclaration } from './exported.ts'
import { functionLimits } from './limits.ts'
import { type Kept, OutlineFiles } from './outline-files.ts'
import type { Outlining } from './reading/outline-worker.ts'

/** The warehouse, or the source trees. */
export interface Collection {
  readonly index: SearchIndex
  list(): Component[]
  versions(name: string): Component[]
  tarballPath(held: Component): string
  onChange(listener: (changed: PackageVersion) => void): unknown
}

type Kind = keyof typeof functionLimits.threadHeapMiB

/** Reads the code of each package in the background, and adds its functions to the word index. */
export class FunctionIndex {
  private readonly files: OutlineFiles
  private readonly thread: LazyThread<Outlining>
  /** By id: those that may have been read before, and those that are known not to have been. */
  private readonly toLoad = new Map<string, Component>()
  private readonly toRead = new Map<string, Component>()
  /** An install is in a hurry, and reading what it fetches would slow it. */
  private readonly postponed = new Map<string, Component>()
  private pause: NodeJS.Timeout | undefined
  private readonly problems = new Map<string, Undecided>()
  private readonly hashes = new Map<string, string>()
  private readonly readings = new Map<string, Promise<unknown>>()
  private readonly outlines = new LRUCache<string, Outline>({ maxSize: functionLimits.cacheChars })
  private working: Promise<void> | undefined
  private isClosed = false

  private constructor(
    private readonly collection: Collection,
    private readonly folder: string,
    kind: Kind,
  ) {
    this.thread = new LazyThread({
      entry: 'outline-worker',
      idleMs: functionLimits.threadIdleMs,
      resourceLimits: { maxOldGenerationSizeMb: functionLimits.threadHeapMiB[kind] },
    })
    this.files = new OutlineFiles(folder)
  }

  static async open(
    collection: Collection,
    folder: string,
    kind: Kind = 'package',
  ): Promise<FunctionIndex> {
    const functions = new FunctionIndex(collection, folder, kind)
    const all = collection.list()
    await functions.files.keepOnly(all.map(({ filesHash }) => filesHash))
    for (const held of all) functions.expect(held)
    collection.onChange(changed => functions.follow(changed))
    return functions
  }

  get isWorking(): boolean {
    return this.working !== undefined
  }

  /** Begins on the packages that were put off. A search calls it, and then waits. */
  hurry(): void {
    clearTimeout(this.pause)
    for (const held of this.postponed.values()) this.expect(held)
    this.postponed.clear()
  }

  /** Why some of its functions are not indexed, once it has been read. */
  problemOf(held: PackageVersion): string | undefined {
    return this.problems.get(idOf(held))?.reason
  }

  /** The packages whose functions a search by words would miss now. */
  unindexed(): Undecided[] {
    const waiting = [...this.toLoad.values(), ...this.toRead.values()]
    const reason = 'Its functions are still being indexed. Search again in a moment.'
    return [
      ...this.problems.values(),
      ...waiting.map(({ name, version }) => ({ name, version, reason })),
    ]
  }

  /** With the types of an `@types` package, if `visible` has one. Empty if it cannot be read. */
  async exportsOf(
    held: Component,
    visible: Pick<Collection, 'versions'> = this.collection,
  ): Promise<Exported[]> {
    const { exports } = await this.outlineOf(held)
    const types = typesPackageOf(held, visible)
    if (!types) return exports
    const declared = new Map((await this.outlineOf(types)).exports.map(it => [it.export, it]))
    return exports.map(it => withDeclaration(it, declared.get(it.export)))
  }

  /** Reads the package ahead of the others if it has not been read yet. */
  async outlineOf(held: Component): Promise<Outline> {
    const { filesHash } = held
    const cached = this.outlines.get(filesHash)
    if (cached) return cached
    let text = this.files.readText(filesHash, 'outline')
    if (text === undefined && !this.problems.has(idOf(held))) {
      await this.read(held).then(
        () => this.load(held),
        error => this.note(held, failureOf(error)),
      )
      text = this.files.readText(filesHash, 'outline')
    }
    if (text === undefined) return { exports: [], passages: [] }
    const outline: Outline = JSON.parse(text)
    this.outlines.set(filesHash, outline, { size: text.length })
    return outline
  }

  async close(): Promise<void> {
    this.isClosed = true
    clearTimeout(this.pause)
    await this.thread.stop()
  }

  private follow(changed: PackageVersion): void {
    const id = idOf(changed)
    const held = this.collection.versions(changed.name).find(it => it.version === changed.version)
    if (held && this.collection.index.hasFunctions(held)) return
    const former = this.hashes.get(id)
    for (const map of [this.postponed, this.toLoad, this.toRead, this.problems, this.hashes])
      map.delete(id)
    // What cannot be deleted now goes at the next start.
    if (former && former !== held?.filesHash) this.files.drop(former).catch(() => {})
    if (!held) return
    if (keepingOf(held) === 'cached') {
      this.postponed.set(id, held)
      clearTimeout(this.pause)
      this.pause = setTimeout(() => this.hurry(), functionLimits.cachedPauseMs).unref()
    } else this.expect(held)
  }

  private expect(held: Component): void {
    this.hashes.set(idOf(held), held.filesHash)
    this.toLoad.set(idOf(held), held)
    this.working ??= this.work()
  }

  private async work(): Promise<void> {
    await setImmediate()
    while (this.toLoad.size + this.toRead.size > 0 && !this.isClosed) {
      const endsAt = performance.now() + functionLimits.loadSliceMs
      for (const [id, held] of this.toLoad) {
        if (performance.now() > endsAt) break
        this.toLoad.delete(id)
        if (!this.load(held)) this.toRead.set(id, held)
      }
      const [next] = this.toLoad.size > 0 ? [] : this.toRead.values()
      await (next ? this.readAndLoad(next) : setImmediate())
    }
    this.working = undefined
  }

  private async readAndLoad(held: Component): Promise<void> {
    const failure = await this.read(held).then(() => undefined, failureOf)
    // It may have been replaced or removed meanwhile.
    if (this.toRead.get(idOf(held)) !== held) return
    this.toRead.delete(idOf(held))
    if (!this.load(held)) this.note(held, failure ?? failureOf('what was read is gone'))
  }

  private load(held: Component): boolean {
    const text = this.files.readText(held.filesHash, 'terms')
    if (text === undefined) return false
    const { terms, problem }: Kept['terms'] = JSON.parse(text)
    this.collection.index.putFunctions(held, terms)
    if (problem) this.note(held, problem)
    return true
  }

  private note({ name, version, filesHash }: Component, problem: string): void {
    const id = idOf({ name, version })
    const reason = oneLine(problem, functionLimits.signatureChars)
    if (this.hashes.get(id) === filesHash) this.problems.set(id, { name, version, reason })
  }

  private read(held: Component): Promise<unknown> {
    const { name, filesHash } = held
    const tarball = this.collection.tarballPath(held)
    const request = { tarball, folder: this.folder, name, filesHash, isTree: isTree(held) }
    const reading =
      this.readings.get(filesHash) ??
      this.thread
        .call(request, { timeoutMs: functionLimits.readingMs })
        .finally(() => this.readings.delete(filesHash))
    this.readings.set(filesHash, reading)
    return reading
  }
}

export function typesPackageOf(
  held: Component,
  visible: Pick<Collection, 'versions'>,
): Component | undefined {
  const all = visible.versions(`@types/${held.name.replace(/^@(.*)\//, '$1__')}`)
  return all.find(({ version }) => version.split('.')[0] === held.version.split('.')[0]) ?? all[0]
}

function failureOf(error: unknown): string {
  return `Its functions are not indexed: ${messageOf(error)}`
}
