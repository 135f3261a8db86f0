import semver from 'semver'
import type { PackageVersion } from '../../../../../agents/apps/packages/sdk/warehouse.ts'
import { AreError } from '../../../../errors.ts'
import { idOf } from '../component.ts'
import { type Dependency, dependenciesOf } from '../dependencies.ts'
import type { Exchange } from '../exchange.ts'
import { warehouseLimits } from '../limits.ts'
import { oneLine } from '../manifest.ts'
import { type Copy, chooseVersion, type NetworkView, soleCopy } from '../network-view.ts'

export interface Chosen extends PackageVersion {
  copy: Copy
}

/** A dependency that cannot be had. */
export interface Missing {
  name: string
  range: string
  /** As `name@version`. */
  neededBy: string[]
  optional: boolean
  reason: string
}

export interface Tree {
  /** The roots come first. */
  packages: Chosen[]
  missing: Missing[]
}

export interface TreeProgress {
  doing: string
  done: number
  /** Unknown while dependencies are being found. */
  total?: number
  id: string
}

export interface TreeOptions {
  onProgress?(progress: TreeProgress): void
  signal?: AbortSignal
}

/** Throws if nothing fits, or if peers disagree about the files of what does. */
export function choose(view: NetworkView, range: string | undefined): Chosen {
  const held = chooseVersion(view, range)
  return { name: held.name, version: held.version, copy: soleCopy(held) }
}

/** Some packages with all that they depend on, as far as the network has it. */
export async function treeOf(
  exchange: Pick<Exchange, 'versions'>,
  roots: Chosen[],
  { onProgress, signal }: TreeOptions = {},
): Promise<Tree> {
  const tree = new GrowingTree(exchange)
  for (const root of roots) tree.include(root)
  for (const [done, dependent] of tree.packages.entries()) {
    signal?.throwIfAborted()
    onProgress?.({ doing: 'Finding dependencies', done: done + 1, id: idOf(dependent) })
    await tree.follow(dependent)
  }
  return { packages: tree.packages, missing: [...tree.missing.values()] }
}

class GrowingTree {
  readonly packages: Chosen[] = []
  readonly missing = new Map<string, Missing>()
  private readonly versions = new Map<string, Set<string>>()
  private readonly views = new Map<string, Promise<NetworkView>>()

  constructor(private readonly exchange: Pick<Exchange, 'versions'>) {}

  include(chosen: Chosen): void {
    const versions = this.versions.get(chosen.name) ?? new Set()
    if (versions.has(chosen.version)) return
    this.versions.set(chosen.name, versions.add(chosen.version))
    this.packages.push(chosen)
  }

  async follow(dependent: Chosen): Promise<void> {
    const needs = dependenciesOf(dependent.copy.manifest).filter(need => !this.fulfils(need))
    const { treePackages } = warehouseLimits
    if (needs.length > 0 && this.views.size + needs.length > treePackages) {
      const message = `That needs more than ${treePackages} packages. Name smaller parts of it.`
      throw new AreError('invalid', message)
    }
    const views = await Promise.all(needs.map(need => this.viewFor(need)))
    for (const [at, need] of needs.entries()) {
      const view = views[at]
      try {
        if (view) this.include(choose(view, need.range))
        else this.lack(need, dependent, 'It comes from a URL, a path or Git, not from a registry.')
      } catch (error) {
        if (!(error instanceof AreError)) throw error
        this.lack(need, dependent, error.message)
      }
    }
  }

  /** Like npm, it makes do with a version that it has already. */
  private fulfils({ name, range, isFromRegistry }: Dependency): boolean {
    const versions = [...(this.versions.get(name) ?? [])]
    return isFromRegistry && versions.some(it => semver.satisfies(it, range, { loose: true }))
  }

  private viewFor({ name, isFromRegistry }: Dependency): Promise<NetworkView> | undefined {
    if (!isFromRegistry) return undefined
    const view = this.views.get(name) ?? this.exchange.versions(name)
    this.views.set(name, view)
    return view
  }

  private lack({ name, range, optional }: Dependency, dependent: Chosen, reason: string): void {
    const key = `${name}@${range}`
    const entry = this.missing.get(key) ?? {
      ...{ name, range: oneLine(range), optional, reason },
      neededBy: [] as string[],
    }
    entry.neededBy.push(idOf(dependent))
    entry.optional &&= optional
    this.missing.set(key, entry)
  }
}
