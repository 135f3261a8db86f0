// The document that clients read for one name, from what the peers and the upstream hold.

import semver from 'semver'
import { isoTime } from '../../../doors/api/input.ts'
import { hashesIn, integrityIn } from '../upstream/integrity.ts'
import type { RemotePackument } from '../upstream/remote-packument.ts'
import { tarballPathOf } from '../upstream/tarball-path.ts'
import { idOf } from '../warehouse/component.ts'
import type { NetworkVersion, NetworkView } from '../warehouse/exchange.ts'
import { type Installer, listedTarball } from '../warehouse/installable.ts'
import type { Listing } from '../warehouse/listing.ts'
import type { Manifest } from '../warehouse/manifest.ts'
import type { Receipt } from '../warehouse/receipt.ts'
import { asPublished, hasInstallScript } from './release.ts'
import { repackPathOf } from './repack-path.ts'

export interface Release extends Manifest {
  dist: { tarball: string; integrity?: string | undefined; shasum?: string | undefined }
}

export interface Packument extends Manifest {
  name: string
  'dist-tags': Record<string, string>
  /** Oldest first. */
  versions: Record<string, Release>
  time: Record<string, string | undefined>
}

/**
 * Which hashes a version shows. A version may have several tarballs, and npm stops with a bare
 * EINTEGRITY if its lockfile names one that is not listed. With `none` it asks for that tarball.
 */
export type Hashes = 'best' | 'all' | 'none'

export interface Form extends Installer {
  /** The registry's address, with a slash at its end. */
  base: string
  hashes: Hashes
  /** Only what installing needs. */
  isShort: boolean
}

export interface Sources {
  /** Of what installers are offered. */
  view: NetworkView
  upstream: RemotePackument | undefined
  /** Versions that stocked lockfiles name. They get a date, even if no one has them. */
  locked: string[]
  /** For a tarball whose receipt has none. */
  listingOf(receipt: Receipt): Promise<Listing | undefined>
}

/**
 * pnpm 12 and Yarn 4 refuse what is under a day old, and Yarn also what has no date. This is the
 * date that npm gives a packed file, to say that it has none.
 */
export const unknownDate = '1985-10-26T08:15:00.000Z'

const shortFields = [
  ...['name', 'version', 'deprecated', 'dist', 'bin', 'directories', 'funding', '_hasShrinkwrap'],
  ...['dependencies', 'optionalDependencies', 'peerDependencies', 'peerDependenciesMeta'],
  ...['devDependencies', 'bundleDependencies', 'acceptDependencies', 'dependenciesMeta'],
  ...['engines', 'os', 'cpu', 'libc'],
]

export async function packumentOf(sources: Sources, form: Form): Promise<Packument> {
  const { view, upstream, locked } = sources
  const { name } = view
  const releases = new Map<string, Release>()
  const time: Packument['time'] = {}
  const upstreamsDate = (version: string): string | undefined => {
    const date = upstream?.time[version]
    return typeof date === 'string' ? date : undefined
  }
  for (const [version, release] of Object.entries(upstream?.versions ?? {})) {
    if (!release || semver.valid(version) !== version) continue
    const dist = { ...release.dist, tarball: form.base + tarballPathOf({ name, version }) }
    releases.set(version, { ...release, name, version, dist })
    time[version] = upstreamsDate(version) ?? unknownDate
  }
  for (const held of view.versions) {
    const { version } = held
    const { release, publishedAt } = await describeHeld(held, releases.get(version), sources, form)
    releases.set(version, release)
    const date = publishedAt === undefined ? unknownDate : isoTime(publishedAt)
    time[version] = upstreamsDate(version) ?? date
  }
  // An upstream that answers, and lacks a version, may have withdrawn it.
  if (!upstream) for (const version of locked) time[version] ??= unknownDate

  const sorted = [...releases].sort(([a], [b]) => semver.compare(a, b))
  const versions = Object.fromEntries(sorted.map(([version, it]) => [version, inForm(it, form)]))
  const dates = Object.values(time).sort()
  return {
    ...{ _id: name, name, 'dist-tags': tagsOf(view, upstream, Object.keys(versions)), versions },
    time: { created: dates[0], modified: dates.at(-1), ...time },
    ...(form.isShort ? { modified: dates.at(-1) } : { readme: upstream?.readme }),
  }
}

function inForm(release: Release, { isShort }: Form): Release {
  const fields = isShort ? Object.fromEntries(shortFields.map(key => [key, release[key]])) : release
  return { ...fields, dist: release.dist, hasInstallScript: hasInstallScript(release) }
}

async function describeHeld(
  held: NetworkVersion,
  beyond: Release | undefined,
  { view, listingOf }: Sources,
  form: Form,
): Promise<{ release: Release; publishedAt: number | undefined }> {
  const [copy] = held.copies
  const tarball = listedTarball(copy, form)
  // Another peer may have had the same tarball with its date.
  const receipts = [tarball, ...copy.holdings.filter(it => it.integrity === tarball.integrity)]
  const known = receipts.flatMap(receipt => receipt.listing ?? [])
  const listing: Listing | undefined =
    known.length > 0 ? Object.assign({}, ...known.reverse()) : await listingOf(tarball)
  const upstreams = hashesIn(beyond && integrityIn(beyond.dist))
  const others = view.hidden.filter(it => it.version === held.version && it.reason === 'replaced')
  const all = [
    copy.integrity,
    ...copy.otherIntegrities,
    ...others.map(it => it.integrity),
    ...upstreams,
  ]
  // In a conflict any hash would pick a side. Without one, the request for the tarball fails.
  const hashes = held.copies.length > 1 ? 'none' : form.hashes
  const path = tarball.asIs && !form.namesHash ? repackPathOf(tarball) : tarballPathOf(held)
  const dist = {
    tarball: form.base + path,
    integrity: { best: tarball.integrity, all: [...new Set(all)].join(' '), none: undefined }[
      hashes
    ],
    shasum: hashes === 'best' ? listing?.shasum : undefined,
  }
  const { publishedAt } = listing ?? {}
  if (beyond && upstreams.includes(tarball.integrity)) {
    const shasum = hashes === 'best' ? (dist.shasum ?? beyond.dist.shasum) : undefined
    return { release: { ...beyond, dist: { ...beyond.dist, ...dist, shasum } }, publishedAt }
  }
  const published = await asPublished(copy.manifest, listing)
  const deprecated = view.standing === 'team' ? held.deprecated : (beyond ?? published).deprecated
  // `npm view` prints "undefined" for a missing email.
  const _npmUser = { name: copy.addedBy, email: '' }
  return { release: { ...published, _id: idOf(held), _npmUser, deprecated, dist }, publishedAt }
}

/** The network's tags win, but what it has merely cached must not hold `latest` back for ever. */
function tagsOf(
  view: NetworkView,
  upstream: RemotePackument | undefined,
  versions: string[],
): Record<string, string> {
  const known = new Set(versions)
  const listed = Object.entries(upstream?.['dist-tags'] ?? {})
  const upstreams = Object.fromEntries(listed.filter(([, version]) => known.has(version)))
  const tags = { ...upstreams, ...view.tags }
  const isChosen = view.versions.some(({ copies }) =>
    copies.some(copy => copy.holdings.some(({ keeping }) => keeping !== 'cached')),
  )
  const latest = (isChosen ? tags.latest : upstreams.latest) ?? tags.latest ?? versions.at(-1)
  return latest ? { ...tags, latest } : tags
}
