// pnpm-lock.yaml, of versions 6 to 9. pnpm's own reader of whole files needs Node 22.
import { parse as parseKey, refToRelative, removeSuffix } from '@pnpm/dependency-path'
import { parseAllDocuments } from 'yaml'
import { z } from 'zod'
import { oneLine } from '../warehouse/manifest.ts'
import {
  type Entries,
  type Entry,
  fieldsOf,
  LockfileFault,
  needsOf,
  record,
  text,
} from './entry.ts'

const listsSchema = z.object({
  dependencies: record,
  devDependencies: record,
  optionalDependencies: record,
})
const packageSchema = z.object({
  name: text,
  version: text,
  deprecated: text,
  resolution: z.object({ integrity: text, tarball: text, type: text, repo: text }).catch({}),
})
const documentSchema = z.object({
  lockfileVersion: z.coerce.number().catch(0),
  importers: record.unwrap().optional().catch(undefined),
  packages: record,
  snapshots: record.unwrap().optional().catch(undefined),
})

export function readPnpmLock(source: string): Entries {
  const entries: Entries = new Map()
  // From pnpm 11 on, a first document may lock the package manager and its plug-ins.
  for (const document of parseAllDocuments(source, { uniqueKeys: false })) {
    const [error] = document.errors
    if (error) {
      const cause = oneLine(error.message.split('\n', 1).join())
      throw new LockfileFault(`is not valid YAML (${cause}). Restore it, or let pnpm write it anew`)
    }
    const value: unknown = document.toJS()
    if (value !== null) addDocument(value, entries)
  }
  return entries
}

function addDocument(value: unknown, entries: Entries): void {
  const { lockfileVersion, importers, packages, snapshots } = fieldsOf(documentSchema, value)
  if (lockfileVersion < 6 || lockfileVersion >= 10) {
    const found = lockfileVersion ? `lockfileVersion ${lockfileVersion}` : 'no lockfileVersion'
    throw new LockfileFault(
      `has ${found}, and ARE reads pnpm's 6 to 9. Write it anew with \`pnpm install --lockfile-only\``,
    )
  }
  for (const [folder, lists] of Object.entries(importers ?? { '.': value })) {
    const name = folder === '.' ? '' : folder
    entries.set(folder, { role: 'project', name, needs: needsIn(lists) })
  }
  // Version 9 lists a package once, and has a snapshot for each set of its peers and patches.
  const described = new Set(Object.keys(snapshots ?? {}).map(removeSuffix))
  const alone = Object.entries(packages).filter(([key]) => !described.has(key))
  for (const [key, lists] of [...Object.entries(snapshots ?? {}), ...alone]) {
    const fields = packages[key] ?? packages[removeSuffix(key)]
    entries.set(withoutSlash(key), { ...packageOf(key, fields), needs: needsIn(lists) })
  }
}

function packageOf(key: string, value: unknown): Omit<Entry, 'needs'> {
  const { resolution, deprecated, ...own } = fieldsOf(packageSchema, value)
  const { name, version, nonSemverVersion } = parseKey(withoutSlash(key))
  const elsewhere = resolution.repo ? `git:${resolution.repo}` : nonSemverVersion
  return {
    role: resolution.type === 'directory' ? 'link' : 'package',
    name: own.name ?? name ?? key,
    version: own.version ?? version,
    resolved: resolution.tarball ?? elsewhere,
    integrity: resolution.integrity,
    deprecated,
  }
}

function needsIn(value: unknown): Entry['needs'] {
  const lists = fieldsOf(listsSchema, value)
  // A project gives each dependency's range beside its version.
  const versions = (list: object): object =>
    Object.fromEntries(Object.entries(list).map(([name, it]) => [name, it?.version ?? it]))
  const required = versions({ ...lists.dependencies, ...lists.devDependencies })
  return needsOf(
    { required, optional: versions(lists.optionalDependencies) },
    (name, reference) => refToRelative(withoutSlash(reference), name) ?? undefined,
  )
}

/** Version 6 begins its keys with one. */
function withoutSlash(key: string): string {
  return key.replace(/^\//, '')
}
