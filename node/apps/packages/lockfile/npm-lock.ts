// package-lock.json and npm-shrinkwrap.json, of versions 1 to 4.
import { z } from 'zod'
import {
  type Entries,
  type Entry,
  fieldsOf,
  flag,
  LockfileFault,
  needsOf,
  record,
  text,
} from './entry.ts'

const shared = { version: text, resolved: text, integrity: text, optional: flag }
const folderSchema = z.object({
  ...shared,
  name: text,
  deprecated: text,
  link: flag,
  inBundle: flag,
  dependencies: record,
  devDependencies: record,
  optionalDependencies: record,
  peerDependencies: record,
})
const oldSchema = z.object({ ...shared, bundled: flag, requires: record, dependencies: record })
const lockfileSchema = z.object({
  name: text,
  lockfileVersion: z.int(),
  packages: record.unwrap().optional(),
  dependencies: record,
})

type Folders = Map<string, z.infer<typeof folderSchema>>

const newestVersion = 4
const installedName = /(?:^|\/)node_modules\/((?:@[^/]+\/)?[^/]+)$/

export function readNpmLock(document: unknown): Entries {
  const folders = foldersIn(document)
  const entries: Entries = new Map()
  for (const [path, folder] of folders) {
    const { version, resolved, integrity, deprecated, optional } = folder
    const required = {
      ...folder.dependencies,
      ...folder.devDependencies,
      ...folder.peerDependencies,
    }
    entries.set(path, {
      ...{ version, resolved, integrity, deprecated, optional },
      role: roleOf(path, folders),
      // An alias has the real name in `name`.
      name: folder.name ?? installedName.exec(path)?.[1] ?? path,
      needs: needsOf({ required, optional: folder.optionalDependencies }, name =>
        nearest(path, name, folders),
      ),
    })
  }
  return entries
}

function foldersIn(document: unknown): Folders {
  const lockfile = lockfileSchema.safeParse(document).data
  if (!lockfile)
    throw new LockfileFault("has no lockfileVersion that is a number. Name the project's lockfile")
  const { name, lockfileVersion, packages, dependencies } = lockfile
  if (lockfileVersion < 1 || lockfileVersion > newestVersion) {
    throw new LockfileFault(
      `has lockfileVersion ${lockfileVersion}, and ARE reads 1 to ${newestVersion}. Write it anew with \`npm install --package-lock-only --lockfile-version 3\``,
    )
  }
  if (lockfileVersion > 1 && !packages)
    throw new LockfileFault('lists no packages. Restore it, or let npm write it anew')
  const folders: Folders = new Map([['', fieldsOf(folderSchema, { name })]])
  if (packages) {
    for (const [path, value] of Object.entries(packages))
      folders.set(path, fieldsOf(folderSchema, value))
    return folders
  }
  const levels = [{ parent: '', dependencies }]
  for (const level of levels) {
    for (const [key, value] of Object.entries(level.dependencies)) {
      const old = fieldsOf(oldSchema, value)
      const path = `${level.parent}node_modules/${key}`
      folders.set(path, modernised(old))
      levels.push({ parent: `${path}/`, dependencies: old.dependencies })
    }
  }
  return folders
}

/** Version 1 keeps an alias, a URL or a path in `version`. */
function modernised(old: z.infer<typeof oldSchema>): z.infer<typeof folderSchema> {
  const folder = fieldsOf(folderSchema, {
    ...old,
    inBundle: old.bundled,
    dependencies: old.requires,
  })
  const [, name, version] = /^npm:(.+)@([^@]+)$/.exec(old.version ?? '') ?? []
  if (name) return { ...folder, name, version }
  return old.version?.includes(':') ? { ...folder, resolved: old.version } : folder
}

function roleOf(path: string, folders: Folders): Entry['role'] {
  if (!installedName.test(path)) return 'project'
  const [outermost = path] = /^.*?node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []
  // What the project itself bundles is marked alike, but comes from the registry.
  if (folders.get(path)?.inBundle && !folders.get(outermost)?.inBundle) return 'bundled'
  return folders.get(path)?.link ? 'link' : 'package'
}

/** As in Node, a dependency is the nearest one on the way up. */
function nearest(path: string, name: string, folders: Folders): string | undefined {
  const steps = path ? path.split('/') : []
  for (let depth = steps.length; depth >= 0; depth--) {
    const folder = [...steps.slice(0, depth), 'node_modules', name].join('/')
    if (folders.has(folder)) return folder
  }
  return undefined
}
