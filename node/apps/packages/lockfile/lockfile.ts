import { realpath } from 'node:fs/promises'
import { dirname } from 'node:path'
import semver from 'semver'
import type { PackageVersion } from '../../../../agents/apps/packages/sdk/warehouse.ts'
import { AreError } from '../../../errors.ts'
import { hashesIn } from '../upstream/integrity.ts'
import { packageAt } from '../upstream/tarball-path.ts'
import { idOf } from '../warehouse/component.ts'
import { isPackageName, oneLine } from '../warehouse/manifest.ts'
import type { Skipped } from '../warehouse/skipped.ts'
import { Workspaces } from '../warehouse/workspaces.ts'
import { type Entries, type Entry, splitSpec } from './entry.ts'
import { type Format, readEntries } from './formats.ts'
import { lockfileLimits } from './limits.ts'

/** A registry's tarball that a lockfile names. */
export interface Locked
  extends PackageVersion,
    Pick<Entry, 'integrity' | 'resolved' | 'deprecated' | 'isAlwaysFetched'> {
  /** An install goes on without it, and says nothing. */
  optional: boolean
  neededBy: string[]
}

export interface Lockfile {
  format: Format
  /** Each tarball once, for every platform. */
  packages: Locked[]
  /** What does not come from a registry, or is broken. */
  skipped: Skipped[]
  /** By the package's name, the same reasons. */
  reasons: Map<string, string>
  /** The hosts that the packages' addresses name, the most frequent first. */
  hosts: string[]
  /** It has git or URL dependencies, whose hosts must not be replaced. */
  hasDirectUrls: boolean
}

const gitUrl = /^(git(\+\w+)?|github|gitlab|bitbucket|gist|ssh):|^git@|\.git(#|$)/

/** `mayBePartial` suits a client's record of what it installed, which can be some workspaces' only. */
export async function readLockfile(file: string, { mayBePartial = false } = {}): Promise<Lockfile> {
  const { entries, format, mend } = await readEntries(file)
  const lost = mayBePartial ? undefined : (lostFrom(entries) ?? (await lostName(entries, file)))
  if (lost) {
    const message = `The lockfile ${file} is incomplete: it needs ${oneLine(lost)}, and has no entry for it. Restore it, or run \`${mend}\`.`
    throw new AreError('invalid', message)
  }
  const dependents = dependentsIn(entries)
  const required = requiredIn(entries, dependents)
  const root = [...entries.values()].find(entry => entry.role === 'project')
  const packages = new Map<string, Locked>()
  const skipped: Skipped[] = []
  const reasons = new Map<string, string>()
  let hasDirectUrls = false
  for (const [path, entry] of entries) {
    if (entry.role === 'project' || entry.role === 'bundled') continue
    const found = packageOf(entry, mend)
    if (typeof found === 'string') {
      skipped.push({ path, reason: found })
      reasons.set(entry.name, found)
      hasDirectUrls ||= gitUrl.test(entry.resolved ?? '') || isWebUrl(entry.resolved)
      continue
    }
    const { integrity, resolved, deprecated, isAlwaysFetched } = entry
    const key = `${idOf(found)} ${hashesIn(integrity)}`
    const before = packages.get(key)
    const neededBy = [...(before?.neededBy ?? []), ...(dependents.get(path) ?? [labelOf(root)])]
    packages.set(key, {
      ...{ ...found, integrity, resolved, deprecated, isAlwaysFetched, ...before },
      optional: (before?.optional ?? true) && (entry.optional ?? !required.has(path)),
      neededBy: [...new Set(neededBy)].slice(0, lockfileLimits.dependents),
    })
  }
  const all = [...packages.values()]
  return { format, packages: all, skipped, reasons, hosts: hostsOf(all), hasDirectUrls }
}

/** YAML that is cut short still parses. Only a registry's versions are keyed alike in all of pnpm's forms. */
function lostFrom(entries: Entries): string | undefined {
  const isVersion = (key: string): boolean => !!semver.valid(splitSpec(key)[1].split('(')[0])
  return [...entries.values()]
    .flatMap(entry => entry.needs)
    .find(({ key, optional }) => !optional && !entries.has(key) && isVersion(key))?.key
}

/** Yarn 1 has no entries for the project's workspaces, though a package may need one. */
async function lostName(entries: Entries, file: string): Promise<string | undefined> {
  const names = [...entries.values()].flatMap(entry => entry.lacks ?? [])
  if (names.length === 0) return undefined
  const workspace = await new Workspaces().at(await realpath(dirname(file)))
  const own = await workspace?.versions()
  return names.find(name => !own?.has(name))
}

/** The package, or why it is none that a registry serves. */
function packageOf(entry: Entry, mend: string): PackageVersion | string {
  const { resolved, integrity } = entry
  if (entry.role === 'link') return 'It is a workspace or a linked folder, which is in the project.'
  if (resolved && gitUrl.test(resolved)) return 'It comes from git, which the client asks itself.'
  if (resolved && !isWebUrl(resolved))
    return 'It is a local file or folder, or another source that the client reads itself.'
  const atUrl = resolved ? packageAt(new URL(resolved).pathname) : undefined
  if (resolved && !atUrl)
    return 'It comes from a URL outside any registry, which the client asks itself.'
  const name = atUrl?.name ?? entry.name
  const version = atUrl?.version ?? semver.clean(entry.version ?? '', { loose: true })
  const remedy = `Run \`${mend}\` to mend the lockfile.`
  if (!isPackageName(name)) return `It has a name that npm does not allow. ${remedy}`
  if (!version) return `It has no exact version. ${remedy}`
  if (integrity && hashesIn(integrity).length === 0) return `Its integrity is no hash. ${remedy}`
  return { name, version }
}

function labelOf(entry: Entry | undefined): string {
  const name = entry?.name || 'the project'
  return entry?.role !== 'project' && entry?.version ? `${name}@${entry.version}` : name
}

/** Who needs each entry. */
function dependentsIn(entries: Entries): Map<string, string[]> {
  const dependents = new Map<string, string[]>()
  for (const entry of entries.values()) {
    for (const { key } of entry.needs) {
      const known = dependents.get(key) ?? []
      if (known.length < lockfileLimits.dependents) dependents.set(key, [...known, labelOf(entry)])
    }
  }
  return dependents
}

/** Yarn 1 does not list the project, so what nothing needs is taken as the project's own need. */
function requiredIn(entries: Entries, dependents: Map<string, string[]>): Set<string> {
  const roots = [...entries.keys()].filter(key => !dependents.has(key))
  const reached = (through: (need: Entry['needs'][number]) => boolean): Set<string> => {
    const keys = new Set(roots)
    for (const key of keys)
      for (const need of entries.get(key)?.needs.filter(through) ?? []) keys.add(need.key)
    return keys
  }
  const [all, required] = [reached(() => true), reached(need => !need.optional)]
  // A circle of packages may hang from the project alone.
  return new Set([...entries.keys()].filter(key => required.has(key) || !all.has(key)))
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
