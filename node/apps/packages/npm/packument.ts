// The document that npm reads for one name, from what the peers and the upstream hold. No I/O.

import semver from 'semver'
import { isoTime } from '../../../doors/api/input.ts'
import { hashesIn, integrityIn } from '../upstream/integrity.ts'
import { tarballPathOf } from '../upstream/tarball-path.ts'
import type { UpstreamPackument } from '../upstream/upstream.ts'
import { idOf } from '../warehouse/component.ts'
import type { NetworkVersion, NetworkView } from '../warehouse/exchange.ts'
import type { Manifest } from '../warehouse/manifest.ts'

export interface Release extends Manifest {
  dist: { tarball: string; integrity?: string | undefined; shasum?: string | undefined }
}

export interface Packument extends Manifest {
  name: string
  'dist-tags': Record<string, string>
  /** Oldest first. */
  versions: Record<string, Release>
  time: Record<string, unknown>
}

/**
 * Which hashes a version shows. A version may have several tarballs, and npm stops with a bare
 * EINTEGRITY if its lockfile names one that is not listed. With `none` it asks for that tarball.
 */
export type Hashes = 'best' | 'all' | 'none'

export interface Form {
  /** The registry's address, with a slash at its end. */
  base: string
  hashes: Hashes
}

const installScripts = ['preinstall', 'install', 'postinstall']

export function packumentOf(
  view: NetworkView,
  upstream: UpstreamPackument | undefined,
  { base, hashes }: Form,
): Packument {
  const { name } = view
  const tarballOf = (version: string): string => base + tarballPathOf({ name, version })
  const releases = new Map<string, Release>()
  const time: Record<string, unknown> = {}
  for (const [version, release] of Object.entries(upstream?.versions ?? {})) {
    if (!release || semver.valid(version) !== version) continue
    const dist = { ...release.dist, tarball: tarballOf(version) }
    releases.set(version, { ...release, name, version, dist })
    time[version] = upstream?.time[version]
  }
  for (const held of view.versions) {
    const { version, copies } = held
    const beyond = releases.get(version)
    const integrity = integrityOf(held, beyond, hashes)
    // `npm view` prints "undefined" for a missing shasum or email.
    const dist = { tarball: tarballOf(version), integrity, shasum: '' }
    const deprecation = view.standing === 'team' && { deprecated: held.deprecated }
    releases.set(version, {
      deprecated: beyond?.deprecated,
      ...describeHeld(held),
      ...deprecation,
      dist,
    })
    time[version] ??= isoTime(copies[0].addedAt)
  }

  const versions = Object.fromEntries([...releases].sort(([a], [b]) => semver.compare(a, b)))
  const tags = tagsOf(view, upstream, Object.keys(versions))
  const dates = Object.values(time).filter(date => typeof date === 'string')
  dates.sort()
  return {
    _id: name,
    name,
    'dist-tags': tags,
    versions,
    time: { created: dates[0], modified: dates.at(-1), ...time },
    readme: upstream?.readme,
  }
}

function describeHeld(held: NetworkVersion): Manifest {
  const [{ manifest, addedBy }] = held.copies
  // Old clients left their own notes in an installed package.json, such as `_resolved`.
  const fields = Object.entries(manifest).filter(([key]) => !key.startsWith('_'))
  const scripts = Object(manifest.scripts)
  return {
    ...Object.fromEntries(fields),
    _id: idOf(held),
    _npmUser: { name: addedBy, email: '' },
    hasInstallScript: installScripts.some(script => scripts[script]) || undefined,
  }
}

function integrityOf(
  { copies }: NetworkVersion,
  beyond: Release | undefined,
  hashes: Hashes,
): string | undefined {
  // In a conflict any hash would pick a side. Without one, the request for the tarball fails.
  if (hashes === 'none' || copies.length > 1) return undefined
  const [{ integrity, otherIntegrities }] = copies
  if (hashes === 'best') return integrity
  const upstreams = hashesIn(beyond && integrityIn(beyond.dist))
  return [...new Set([integrity, ...otherIntegrities, ...upstreams])].join(' ')
}

/** The network's tags win, but what it has merely cached must not hold `latest` back for ever. */
function tagsOf(
  view: NetworkView,
  upstream: UpstreamPackument | undefined,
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
