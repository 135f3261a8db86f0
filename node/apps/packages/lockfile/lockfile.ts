import semver from 'semver'
import type { PackageVersion } from '../../../../agents/apps/packages/sdk/warehouse.ts'
import { hashesIn } from '../upstream/integrity.ts'
import { packageAt } from '../upstream/tarball-path.ts'
import { idOf } from '../warehouse/component.ts'
import type { Skipped } from '../warehouse/discover.ts'
import { isPackageName } from '../warehouse/manifest.ts'
import { type Entry, readEntries } from './entries.ts'
import { lockfileLimits } from './limits.ts'

/** A registry's tarball that a lockfile names. */
export interface Locked extends PackageVersion {
  integrity: string | undefined
  resolved: string | undefined
  /** npm goes on without it, and says nothing. */
  optional: boolean
  neededBy: string[]
}

export interface Lockfile {
  /** Each tarball once, for every platform. */
  packages: Locked[]
  /** What npm does not take from a registry. */
  skipped: Skipped[]
  /** The hosts that the packages' `resolved` URLs name, the most frequent first. */
  hosts: string[]
  /** It has git or URL dependencies, whose hosts npm must not replace. */
  hasDirectUrls: boolean
}

const installedName = /(?:^|\/)node_modules\/((?:@[^/]+\/)?[^/]+)$/
const gitUrl = /^(git(\+\w+)?|github|gitlab|bitbucket|gist|ssh):/

export async function readLockfile(file: string): Promise<Lockfile> {
  const entries = await readEntries(file)
  const dependents = dependentsIn(entries)
  const packages = new Map<string, Locked>()
  const skipped: Skipped[] = []
  let hasDirectUrls = false
  for (const [path, entry] of entries) {
    // The project and its workspaces are not installed, and a bundled package is in its parent.
    if (!installedName.test(path) || isInParent(path, entries)) continue
    const found = packageOf(path, entry)
    if (typeof found === 'string') {
      skipped.push({ path, reason: found })
      hasDirectUrls ||= gitUrl.test(entry.resolved ?? '') || isWebUrl(entry.resolved)
      continue
    }
    const { integrity, resolved, optional } = entry
    const key = `${idOf(found)} ${hashesIn(integrity)}`
    const locked = packages.get(key) ?? { ...found, integrity, resolved, optional, neededBy: [] }
    const neededBy = new Set([
      ...locked.neededBy,
      ...(dependents.get(path) ?? [labelOf('', entries)]),
    ])
    packages.set(key, {
      ...locked,
      optional: locked.optional && optional,
      neededBy: [...neededBy].slice(0, lockfileLimits.dependents),
    })
  }
  const all = [...packages.values()]
  return { packages: all, skipped, hosts: hostsOf(all), hasDirectUrls }
}

/** The package, or why it is none that a registry serves. */
function packageOf(path: string, entry: Entry): PackageVersion | string {
  const { resolved, integrity } = entry
  if (entry.link) return 'It is a workspace or a linked folder, which npm takes from the project.'
  if (resolved && gitUrl.test(resolved)) return 'It comes from git, which npm asks itself.'
  if (resolved && !isWebUrl(resolved))
    return 'It is a local file or folder, which npm reads itself.'
  const atUrl = resolved ? packageAt(new URL(resolved).pathname) : undefined
  if (resolved && !atUrl) return 'It comes from a URL outside any registry, which npm asks itself.'
  const name = atUrl?.name ?? nameOf(path, entry)
  const version = atUrl?.version ?? semver.clean(entry.version ?? '', { loose: true })
  const remedy = 'Run `npm install --package-lock-only` to mend the lockfile.'
  if (!isPackageName(name)) return `It has a name that npm does not allow. ${remedy}`
  if (!version) return `It has no exact version. ${remedy}`
  if (integrity && hashesIn(integrity).length === 0) return `Its integrity is no hash. ${remedy}`
  return { name, version }
}

/** What the project itself bundles is marked alike, but comes from the registry. */
function isInParent(path: string, entries: Map<string, Entry>): boolean {
  const [outermost = path] = /^.*?node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []
  return entries.get(path)?.inBundle === true && !entries.get(outermost)?.inBundle
}

/** An alias has the real name in `name`. */
function nameOf(path: string, entry: Entry | undefined): string {
  return entry?.name ?? installedName.exec(path)?.[1] ?? path
}

function labelOf(path: string, entries: Map<string, Entry>): string {
  const entry = entries.get(path)
  const name = nameOf(path, entry) || 'the project'
  return installedName.test(path) && entry?.version ? `${name}@${entry.version}` : name
}

/** Who needs each folder. As in Node, a dependency is the nearest one on the way up. */
function dependentsIn(entries: Map<string, Entry>): Map<string, string[]> {
  const dependents = new Map<string, string[]>()
  for (const [path, entry] of entries) {
    const { dependencies, devDependencies, optionalDependencies, peerDependencies } = entry
    const needs = {
      ...dependencies,
      ...devDependencies,
      ...optionalDependencies,
      ...peerDependencies,
    }
    const steps = path ? path.split('/') : []
    for (const name of Object.keys(needs)) {
      for (let depth = steps.length; depth >= 0; depth--) {
        const folder = [...steps.slice(0, depth), 'node_modules', name].join('/')
        if (!entries.has(folder)) continue
        const known = dependents.get(folder) ?? []
        if (known.length < lockfileLimits.dependents)
          dependents.set(folder, [...known, labelOf(path, entries)])
        break
      }
    }
  }
  return dependents
}

function hostsOf(packages: Locked[]): string[] {
  const counts = new Map<string, number>()
  for (const { resolved } of packages) {
    const host = resolved && new URL(resolved).hostname
    if (host) counts.set(host, (counts.get(host) ?? 0) + 1)
  }
  return [...counts].sort(([, a], [, b]) => b - a).map(([host]) => host)
}

function isWebUrl(text = ''): boolean {
  return /^https?:/.test(text) && URL.canParse(text)
}
