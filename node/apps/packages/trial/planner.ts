import semver from 'semver'
import type { PackageVersion } from '../../../../agents/apps/packages/sdk/warehouse.ts'
import { hashOf } from '../../../../crypto/hash.ts'
import { AreError, messageOf } from '../../../errors.ts'
import type { Holder, Library } from '../directory/library.ts'
import { type Component, idOf } from '../warehouse/component.ts'
import { type Dependency, dependenciesOf } from '../warehouse/dependencies.ts'
import type { Exchange } from '../warehouse/exchange.ts'
import { type Manifest, oneLine } from '../warehouse/manifest.ts'
import { chooseVersion, soleCopy } from '../warehouse/network-view.ts'
import type { Warehouse } from '../warehouse/warehouse.ts'
import { trialLimits } from './limits.ts'
import type { Linked, Plan } from './messages.ts'

/** A string says why there is none. */
type Supply = Component | string

/**
 * Finds the dependencies of packages: here if they are held, and otherwise on other peers. It
 * remembers what it found and what it missed, so it serves for one slice only.
 */
export class Planner {
  private readonly supplies = new Map<string, Promise<Supply>>()
  private readonly needs = new Map<string, Dependency[]>()
  private readonly holdersOf: (name: string) => Holder[]

  constructor(
    private readonly warehouse: Warehouse,
    private readonly exchange: Exchange,
    library: Library,
    private readonly maySee: (name: string) => boolean,
    private readonly cancelled: AbortSignal,
  ) {
    this.holdersOf = library.lookUp()
  }

  /** A dependency that cannot be had is noted in the plan, since the code may never ask for it. */
  plan(root: Component): Promise<Plan> {
    return this.link(this.linked(root), root, this.needsOf(root))
  }

  /** For a package that exists only as these files, and depends on exactly these versions. */
  planFiles(files: Record<string, string>, packages: PackageVersion[]): Promise<Plan> {
    const filesHash = hashOf(JSON.stringify(files))
    const root = { ...madeHere, filesHash, source: files, dependencies: [] }
    return this.link(root, undefined, packages.map(exactly))
  }

  /** For a source tree, which the warehouse does not hold. */
  planTree(root: Linked, manifest: Manifest): Promise<Plan> {
    return this.link(root, undefined, dependenciesOf(manifest).map(asSibling))
  }

  /** That version, fetched if need be, or why there is none. */
  obtain(wanted: PackageVersion): Promise<Supply> {
    return this.supply(exactly(wanted), performance.now() + trialLimits.fetchMs)
  }

  private async link(
    root: Linked,
    held: Component | undefined,
    rootNeeds: Dependency[],
  ): Promise<Plan> {
    const deadline = performance.now() + trialLimits.fetchMs
    const plan: Plan = [root]
    const components = [held]

    const placeOf = (supply: Component): number => {
      const known = components.findIndex(other => other && idOf(other) === idOf(supply))
      if (known >= 0) return known
      components.push(supply)
      return plan.push(this.linked(supply)) - 1
    }

    for (const [at, component] of components.entries()) {
      const needs = component && at > 0 ? this.needsOf(component) : rootNeeds
      if (plan.length + needs.length > trialLimits.dependencies + 1) {
        const message = `It depends on more than ${trialLimits.dependencies} packages.`
        throw new AreError('invalid', message)
      }
      // As npm does, use a version that is in the tree already.
      const supplies = await Promise.all(
        needs.map(
          need => components.find(it => it && fits(it, need)) ?? this.supply(need, deadline),
        ),
      )
      const { dependencies } = plan[at] as Linked
      for (const [index, need] of needs.entries()) {
        const supply = supplies[index] as Supply
        const { alias = need.name } = need
        if (typeof supply !== 'string') dependencies.push([alias, placeOf(supply)])
        else if (!need.optional) {
          const wanted = oneLine(`${need.name}@${need.range}`)
          dependencies.push([
            alias,
            `${component ? idOf(component) : 'It'} needs ${wanted}. ${supply}`,
          ])
        }
      }
    }
    return plan
  }

  private linked(component: Component): Linked {
    const { name, version, filesHash } = component
    const source = this.warehouse.tarballPath(component)
    return { name, version, filesHash, source, dependencies: [] }
  }

  private needsOf(component: Component): Dependency[] {
    const { integrity } = component
    const needs =
      this.needs.get(integrity) ??
      dependenciesOf(this.warehouse.manifestOf(component)).map(asSibling)
    this.needs.set(integrity, needs)
    return needs
  }

  private supply(need: Dependency, deadline: number): Promise<Supply> {
    const key = `${need.name} ${need.range}`
    const supply = this.supplies.get(key) ?? this.find(need, deadline).catch(messageOf)
    this.supplies.set(key, supply)
    return supply
  }

  private async find(need: Dependency, deadline: number): Promise<Supply> {
    const { warehouse, exchange } = this
    if (/[:/]/.test(need.range)) return 'That is not a version from a registry.'
    if (!this.maySee(need.name)) return noneHeld
    const held = warehouse
      .versions(need.name)
      .find(component => fits(component, need) && exchange.offers(component))
    if (held && !this.isDisputed(held)) {
      exchange.noteUse(held)
      return held
    }

    const leftMs = Math.ceil(deadline - performance.now())
    if (leftMs <= 0) return tooSlow
    const late = AbortSignal.timeout(leftMs)
    const view = await exchange.versions(need.name)
    if (view.versions.length === 0 && view.hidden.length === 0) {
      const absent = view.absent.length > 0 ? ` Not reachable: ${view.absent.join(', ')}.` : ''
      return noneHeld + absent
    }
    const { holdings } = soleCopy(chooseVersion(view, need.range))
    try {
      return await exchange.keep(holdings, { signal: AbortSignal.any([this.cancelled, late]) })
    } catch (error) {
      return late.aborted ? tooSlow : messageOf(error)
    }
  }

  /** Its adder has replaced it, or it is in conflict. Only a survey, which is slow, tells which. */
  private isDisputed({ name, version, filesHash }: Component): boolean {
    return this.holdersOf(name).some(it => it.version === version && it.filesHash !== filesHash)
  }
}

const madeHere = { name: 'the program', version: '1.0.0' }

function exactly({ name, version }: PackageVersion): Dependency {
  return { name, range: version, optional: false, isFromRegistry: true }
}

const noneHeld = 'No peer has it. Add it with `are add`.'
const tooSlow = 'It did not arrive in time. Search again.'

/** A path names a sibling in a workspace, which was added under its own name. */
function asSibling(need: Dependency): Dependency {
  const range = need.range.replace(/^(?:workspace:(?:[~^]$)?|(?:file|link):.*)/, '')
  return { ...need, range: range || '*' }
}

function fits({ name, version }: Component, need: Dependency): boolean {
  return name === need.name && semver.satisfies(version, need.range, { loose: true })
}
