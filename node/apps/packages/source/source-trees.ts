import { createHash } from 'node:crypto'
import { mkdir, readdir, realpath, rm, stat } from 'node:fs/promises'
import { basename, join } from 'node:path'
import pLimit from 'p-limit'
import type { PackageVersion } from '../../../../agents/apps/packages/sdk/warehouse.ts'
import { hashOf } from '../../../../crypto/hash.ts'
import { AreError } from '../../../errors.ts'
import { Table } from '../../../platform/store/table.ts'
import { LazyThread } from '../../../platform/threads/lazy-thread.ts'
import type { AppHost } from '../../app-host.ts'
import { type Component, compareText } from '../warehouse/component.ts'
import { describe, isPackageName } from '../warehouse/manifest.ts'
import { readmeWordsOf } from '../warehouse/readme-words.ts'
import { SearchIndex } from '../warehouse/search-index.ts'
import { markOf } from '../warehouse/upkeep/fingerprint.ts'
import { unignoredFiles } from './git-files.ts'
import { sourceLimits } from './limits.ts'
import { tooLarge } from './read-files.ts'
import type { Snapshotting } from './snapshot-worker.ts'
import { type SourceTree, tarballsOf } from './tree.ts'

/** As it is stored: a package.json may hold keys that the store's encoding refuses. */
type Stored = string

const noReadme = readmeWordsOf('')

/** The working trees that this peer makes searchable, by their folders. */
export class SourceTrees {
  readonly index = new SearchIndex()
  private readonly trees = new Map<string, SourceTree>()
  private readonly records: Table<Stored>
  private readonly listeners: ((changed: PackageVersion) => void)[] = []
  /** Each change ends by deleting the tarballs that no tree names, so changes must not overlap. */
  private readonly inTurn = pLimit(1)
  private readonly thread = new LazyThread<Snapshotting>({
    entry: 'snapshot-worker',
    idleMs: sourceLimits.threadIdleMs,
  })

  private constructor(
    private readonly host: AppHost,
    private readonly folder: string,
  ) {
    this.records = new Table(host.store, 'source-tree')
    host.onStop(() => this.thread.stop())
  }

  static async open(host: AppHost, folder: string): Promise<SourceTrees> {
    const sources = new SourceTrees(host, folder)
    for await (const [, stored] of sources.records.entries()) sources.hold(JSON.parse(stored))
    await mkdir(folder, { recursive: true })
    await sources.sweep()
    return sources
  }

  list(): SourceTree[] {
    return [...this.trees.values()].sort((one, other) => compareText(one.tree, other.tree))
  }

  versions(name: string): SourceTree[] {
    return this.list().filter(held => held.name === name)
  }

  /** A folder that has gone can still be named. */
  async at(path: string): Promise<SourceTree | undefined> {
    return this.trees.get(path) ?? this.trees.get(await realpath(path).catch(() => path))
  }

  tarballPath({ filesHash }: Component): string {
    return tarballsOf(this.folder, filesHash).plain
  }

  runnablePath({ filesHash }: Component): string {
    return tarballsOf(this.folder, filesHash).runnable
  }

  onChange(listener: (changed: PackageVersion) => void): void {
    this.listeners.push(listener)
  }

  /** Copies the folder as it is now. A tree that is watched stays so. */
  async add(
    path: string,
    watch: boolean,
    signal: AbortSignal,
  ): Promise<{ tree: SourceTree; isChanged: boolean }> {
    const folder = await folderAt(path)
    return this.inTurn(async () => {
      const before = this.trees.get(folder)
      if (!before && this.trees.size >= sourceLimits.trees) {
        const message = `A peer holds ${sourceLimits.trees} source trees at most. Add the folder that holds them, or see \`are sources\`.`
        throw new AreError('invalid', message)
      }
      const copy = await this.copy(folder, await this.survey(folder, signal), signal)
      const tree = { ...copy, isWatched: watch || copy.isWatched }
      await this.replace(folder, tree)
      return { tree, isChanged: before?.filesHash !== tree.filesHash }
    })
  }

  /** Copies a watched tree again if a file has changed. Returns how long it took to find out. */
  async refresh(folder: string, signal: AbortSignal): Promise<number> {
    const startedAt = performance.now()
    const survey = await this.survey(await folderAt(folder), signal)
    const surveyMs = performance.now() - startedAt
    await this.inTurn(async () => {
      const held = this.trees.get(folder)
      if (held?.isWatched && held.fingerprint !== survey.fingerprint)
        await this.replace(folder, await this.copy(folder, survey, signal))
    })
    return surveyMs
  }

  unwatch(folder: string): Promise<void> {
    return this.inTurn(async () => {
      const held = this.trees.get(folder)
      if (held) await this.replace(folder, { ...held, isWatched: false })
    })
  }

  remove(folder: string): Promise<void> {
    return this.inTurn(() => this.replace(folder, undefined))
  }

  private async survey(folder: string, signal: AbortSignal): Promise<Survey> {
    const paths = await unignoredFiles(folder, join(this.host.scratch, 'empty.git'), signal)
    if (paths.length > sourceLimits.files) throw tooLarge(folder, `${sourceLimits.files} files`)
    // A peer's own files change all the time, and are left out of the copy anyway.
    const home = join(await realpath(this.host.folder), '/')
    const outside = paths.filter(path => !join(folder, path).startsWith(home))
    const hash = createHash('sha256')
    for (const mark of await Promise.all(outside.map(path => markOf(join(folder, path)))))
      hash.update(mark)
    return { paths: outside, fingerprint: hash.digest('hex') }
  }

  private async copy(
    tree: string,
    { paths, fingerprint }: Survey,
    signal: AbortSignal,
  ): Promise<SourceTree> {
    const { members, clock } = this.host
    const version = `0.0.0-source-${hashOf(`${members.self.key} ${tree}`).slice(0, 8)}`
    const request = { tree, paths, version, folder: this.folder }
    const copied = await this.thread.call(request, { signal, timeoutMs: sourceLimits.packingMs })
    if (copied.files === 0) {
      const message = `${tree} has no text file that git does not ignore, and that holds no secrets. Name the folder with the source.`
      throw new AreError('invalid', message)
    }
    const name = nameOf(copied.manifest.name, tree)
    return {
      ...describe({ ...copied.manifest, name, version }),
      ...copied,
      ...{ tree, fingerprint, isWatched: this.trees.get(tree)?.isWatched ?? false },
      ...{ addedBy: members.self.name, addedAt: Math.floor(clock.now()) },
      ...{ integrity: copied.filesHash, original: false, added: true, pins: [] },
    }
  }

  private async replace(folder: string, tree: SourceTree | undefined): Promise<void> {
    if (tree) this.records.put(folder, JSON.stringify(tree))
    else this.records.delete(folder)
    await this.host.store.durable()
    const before = this.trees.get(folder)
    this.trees.delete(folder)
    if (before && before.filesHash !== tree?.filesHash) this.index.delete(before)
    if (tree) this.hold(tree)
    for (const changed of [before, tree]) {
      for (const listener of this.listeners) if (changed) listener(changed)
    }
    await this.sweep()
  }

  private hold(tree: SourceTree): void {
    this.trees.set(tree.tree, tree)
    if (!this.index.has(tree)) this.index.put(tree, noReadme)
  }

  private async sweep(): Promise<void> {
    const wanted = new Set(
      this.list().flatMap(it => Object.values(tarballsOf(this.folder, it.filesHash))),
    )
    for (const name of await readdir(this.folder)) {
      if (!wanted.has(join(this.folder, name))) await rm(join(this.folder, name), { force: true })
    }
  }
}

interface Survey {
  paths: string[]
  fingerprint: string
}

async function folderAt(path: string): Promise<string> {
  const stats = await stat(path).catch(() => undefined)
  if (stats?.isDirectory()) return realpath(path)
  if (stats) throw new AreError('invalid', `${path} is a file. Name the folder of a working tree.`)
  throw new AreError('not-found', `There is no folder ${path}.`)
}

function nameOf(declared: unknown, folder: string): string {
  if (typeof declared === 'string' && isPackageName(declared)) return declared
  const plain = basename(folder)
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/[^\w.-]+/g, '-')
  return plain.replace(/^[._-]+|-+$/g, '').slice(0, 214) || 'source'
}
