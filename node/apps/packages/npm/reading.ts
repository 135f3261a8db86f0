import { LRUCache } from 'lru-cache'
import semver from 'semver'
import { AreError, messageOf } from '../../../errors.ts'
import type { PackagesParts } from '../parts.ts'
import { searchOnlyNotice } from '../upstream/from-peers.ts'
import type { HandyAnswer } from '../upstream/upstream.ts'
import { idOf } from '../warehouse/component.ts'
import type { NetworkView } from '../warehouse/exchange.ts'
import { inspect, shasumOf } from '../warehouse/inspect.ts'
import { installable } from '../warehouse/installable.ts'
import type { Listing } from '../warehouse/listing.ts'
import type { Manifest } from '../warehouse/manifest.ts'
import { notFound, soleCopy } from '../warehouse/network-view.ts'
import { profileOf } from '../warehouse/profile.ts'
import type { Receipt } from '../warehouse/receipt.ts'
import { JsonAnswer, withCause } from './answers.ts'
import { type Dependents, whoNeeds } from './dependents.ts'
import { registryLimits } from './limits.ts'
import { type Form, type Packument, packumentOf, type Sources } from './packument.ts'

/** A packument that is ready to send. */
interface Prepared {
  answer: JsonAnswer
  /** What it was made of. The same objects make the same packument. */
  view: WeakRef<object>
  upstream: WeakRef<object> | undefined
  locked: string
  versions: string[]
  /** By id, the versions that a client is likely to take. */
  manifests: [string, Manifest][]
  /** By range, whether a version fits it. */
  fitting: Map<string, boolean>
  conflicts: string[]
}

export interface Reading {
  answer: JsonAnswer
  /** What the user should hear although the request succeeds. */
  notices: string[]
}

export function mayAskUpstream({ catalogue, upstream }: PackagesParts, name: string): boolean {
  return upstream.isSet && catalogue.mayAskUpstream(name)
}

export class Packuments {
  /** By name and form. */
  private readonly prepared = new LRUCache<string, Prepared>({
    maxSize: registryLimits.packumentCacheBytes,
    sizeCalculation: ({ answer }) => answer.body.length,
  })
  private readonly listings = new LRUCache<string, Listing>({ max: registryLimits.listings })

  constructor(private readonly parts: PackagesParts) {}

  async read(name: string, form: Form, dependents: Dependents): Promise<Reading> {
    const { exchange, lockedVersions } = this.parts
    const everything = await exchange.versions(name)
    const view = installable(everything)
    const isHeld = view.versions.length > 0
    const mayBeLocked = form.checksLockfile && view.standing !== 'team'
    const locked = mayBeLocked ? await lockedVersions.of(name, !isHeld) : []
    const canDoWithout = isHeld || locked.length > 0
    const { packument: upstream, fault } = await this.askUpstream(name, canDoWithout).catch(
      error => {
        throw withCause(error, this.lack(everything, dependents))
      },
    )
    const prepared = await this.prepare({ view, upstream, locked, listingOf: this.listingOf }, form)
    if (prepared.versions.length === 0 && (upstream || locked.length === 0)) {
      const ofUpstream = mayAskUpstream(this.parts, name) ? ' The upstream lacks it too.' : ''
      throw new AreError('not-found', this.lack(everything, dependents) + ofUpstream)
    }

    for (const [id, manifest] of prepared.manifests) dependents.note(id, manifest)
    const unmet = dependents.of(name).filter(({ range }) => !fits(prepared, range))
    const gaps = unmet.map(need => notFound(view, need.range).message + whoNeeds([need]))
    const stale = fault ? [`${fault.message} Only the versions that peers hold are offered.`] : []
    return {
      answer: prepared.answer,
      notices: [...stale, ...view.notices, ...prepared.conflicts, ...gaps],
    }
  }

  /** The peers' README of the latest version costs a download, so only `npm view` gets it. */
  async readmeOf(packument: Packument): Promise<unknown> {
    if (packument.readme) return packument.readme
    try {
      return (await profileOf(this.parts.exchange, { name: packument.name })).readme
    } catch (error) {
      if (error instanceof AreError) return undefined
      throw error
    }
  }

  private async askUpstream(name: string, canDoWithout: boolean): Promise<HandyAnswer> {
    const { upstream } = this.parts
    if (!mayAskUpstream(this.parts, name)) return {}
    return canDoWithout
      ? upstream.packumentIfHandy(name)
      : { packument: await upstream.packument(name) }
  }

  private async prepare(sources: Sources, form: Form): Promise<Prepared> {
    const { view, upstream } = sources
    const key = `${view.name} ${Object.values(form)}`
    const locked = sources.locked.join()
    const known = this.prepared.get(key)
    const isCurrent = known?.view.deref() === view && known.locked === locked
    if (isCurrent && (upstream ? known.upstream?.deref() === upstream : !known.upstream))
      return known

    const packument = await packumentOf(sources, form)
    const { name, versions, 'dist-tags': tags } = packument
    const likely = [
      ...view.versions
        .slice(0, registryLimits.dependentsPerName)
        .map(it => it.version)
        .reverse(),
      tags.latest ?? '',
    ]
    const prepared: Prepared = {
      answer: new JsonAnswer(packument),
      ...{ view: new WeakRef(view), upstream: upstream && new WeakRef(upstream), locked },
      versions: Object.keys(versions),
      manifests: likely.map(version => [idOf({ name, version }), versions[version] ?? {}]),
      fitting: new Map(),
      conflicts: conflictsIn(view),
    }
    this.prepared.set(key, prepared)
    return prepared
  }

  /** What earlier releases added has no listing, but a tarball that is here shows most of one. */
  private readonly listingOf = async (receipt: Receipt): Promise<Listing | undefined> => {
    const { warehouse } = this.parts
    const held = warehouse.tarball(receipt)
    const known = this.listings.get(receipt.integrity)
    if (known || !held || !(await warehouse.isIntact(held))) return known
    const file = warehouse.tarballPath(held)
    const listing = { shasum: await shasumOf(file), ...(await inspect(file)).layout }
    this.listings.set(receipt.integrity, listing)
    return listing
  }

  private lack(view: NetworkView, dependents: Dependents): string {
    const { name } = view
    const lack =
      view.versions.length > 0 ? searchOnlyNotice(name) : notFound(view, 'latest').message
    return lack + this.parts.library.whoHad(name) + whoNeeds(dependents.of(name))
  }
}

function fits({ fitting, versions }: Prepared, range: string): boolean {
  const fit =
    fitting.get(range) ??
    (!semver.validRange(range, true) || semver.maxSatisfying(versions, range, true) !== null)
  fitting.set(range, fit)
  return fit
}

function conflictsIn({ versions }: NetworkView): string[] {
  return versions.flatMap(held => {
    try {
      soleCopy(held)
      return []
    } catch (conflict) {
      return [`Conflict: ${messageOf(conflict)}`]
    }
  })
}
