import pLimit from 'p-limit'
import semver from 'semver'
import type { PackageInfo } from '../../../../agents/apps/packages/sdk/warehouse.ts'
import { AreError } from '../../../errors.ts'
import type { AppHost } from '../../app-host.ts'
import type { Component } from './component.ts'
import { type Download, Downloads } from './downloads.ts'
import { type Holding, serveHoldings, survey } from './holdings.ts'
import { warehouseLimits } from './limits.ts'
import { chooseVersion, type NetworkView, notFound, soleCopy, viewOf } from './network-view.ts'
import type { Reservations } from './reservations/reservations.ts'
import type { Claim, Warehouse } from './warehouse.ts'

export type { Copy, NetworkVersion, NetworkView } from './network-view.ts'

export interface Wanted {
  name: string
  /** Or a tag. */
  range?: string | undefined
  /** Asks only that peer, which settles a conflict. */
  from?: string | undefined
  signal?: AbortSignal | undefined
}

export interface ObtainOptions extends Claim, Pick<Wanted, 'from' | 'signal'> {
  /** That very tarball, which settles a conflict too. */
  integrity?: string | undefined
}

/** Passes packages between the warehouses of a network. */
export class Exchange {
  private readonly downloads: Downloads
  private readonly users: ((used: Component) => void)[] = []
  private readonly surveys = pLimit(warehouseLimits.surveysAtOnce)

  constructor(
    private readonly host: AppHost,
    private readonly warehouse: Warehouse,
    downloadsFolder: string,
    private readonly reservations: Reservations,
  ) {
    serveHoldings(host, warehouse)
    this.downloads = new Downloads(host, warehouse, downloadsFolder)
  }

  /** Whether the reservations let that peer add packages of that name. */
  isAllowed(name: string, addedBy: string): boolean {
    return this.reservations.isAllowed(name, addedBy)
  }

  /** What the reachable network holds under a name, with its dist-tags. */
  versions(name: string, { from }: Pick<Wanted, 'from'> = {}): Promise<NetworkView> {
    return this.view(name, { from })
  }

  /** Makes sure that a verified tarball is here: held already, or fetched into the cache. */
  async obtain(name: string, version: string, options: ObtainOptions = {}): Promise<Component> {
    const { integrity, from, signal } = options
    const held = integrity && this.warehouse.tarball({ name, version, integrity })
    const own = held && this.isAllowed(name, held.addedBy) && (await this.use(held, options))
    if (own) return own

    const view = await this.view(name, { version: semver.valid(version) ?? version, from })
    if (!integrity) return this.keep(soleCopy(chooseVersion(view, version)).holdings, options)
    // A lockfile may still name files that their adder has replaced.
    const holdings = [
      ...view.versions.flatMap(({ copies }) => copies.flatMap(copy => copy.holdings)),
      ...view.hidden.filter(({ reason }) => reason === 'replaced'),
    ].filter(holding => holding.integrity === integrity)
    signal?.throwIfAborted()
    if (holdings.length > 0) return this.keep(holdings, options)
    if (view.versions.length === 0) throw notFound(view, version)
    throw new AreError(
      'not-found',
      `Peers have ${name}@${version}, but not as the tarball ${integrity}. Add that one with \`are add --lockfile\`.`,
    )
  }

  /** Like `obtain`, for holdings that are known already and have the same files. */
  async keep(holdings: Holding[], options: ObtainOptions = {}): Promise<Component> {
    const held = holdings[0] && this.warehouse.tarball(holdings[0])
    const own = held && (await this.use(held, options))
    if (own) return own
    const adopt = ({ file, contents, holding }: Download): Promise<Component> =>
      this.warehouse.adopt(file, { contents, receipt: holding, addedBy: holding.addedBy }, options)
    return this.downloads.withTarball(holdings, adopt, options.signal)
  }

  /** So that the cache drops it last. `obtain` and `keep` do this themselves. */
  noteUse(held: Component): void {
    for (const listener of this.users) listener(held)
  }

  /** Tells whenever a tarball that is here already is used. */
  onUse(listener: (used: Component) => void): void {
    this.users.push(listener)
  }

  /** Lends a verified tarball of the best fitting version to `use`, and keeps nothing. */
  async withPackage(
    { name, range, from, signal }: Wanted,
    use: (tarballFile: string, copy: Holding) => Promise<void>,
  ): Promise<{ info: PackageInfo; from: string; addedBy: string }> {
    const { holdings, addedBy } = soleCopy(chooseVersion(await this.view(name, { from }), range))
    const lend = async ({ file, holding, contents }: Download) => {
      await use(file, holding)
      return { info: contents.info, from: holding.holder.name, addedBy }
    }
    return this.lend(holdings, lend, signal)
  }

  /** Lends `use` a verified tarball from one of the holdings, and keeps nothing. */
  lend<T>(
    holdings: Holding[],
    use: (download: Download) => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    const isOwn = ({ holder }: Holding): number => Number(holder.key === this.host.members.self.key)
    const nearestFirst = holdings.toSorted((a, b) => isOwn(b) - isOwn(a))
    return this.downloads.withTarball(nearestFirst, use, signal)
  }

  private async use(held: Component, claim: Claim): Promise<Component | undefined> {
    this.noteUse(held)
    return (await this.warehouse.isIntact(held)) ? this.warehouse.claim(held, claim) : undefined
  }

  private async view(
    name: string,
    { version, from }: { version?: string; from?: string | undefined },
  ): Promise<NetworkView> {
    const only = from === undefined ? undefined : this.host.members.named(from)
    if (from !== undefined && !only)
      throw new AreError('not-found', `No peer is named ${from}. \`are peers\` lists them.`)
    const found = await this.surveys(survey, this.host, name, version)
    const holdings = found.holdings.filter(({ holder }) => !only || holder.key === only.key)
    return viewOf(name, { ...found, holdings }, peer => this.isAllowed(name, peer))
  }
}
