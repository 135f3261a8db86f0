import { isUtf8 } from 'node:buffer'
import { readFile, stat } from 'node:fs/promises'
import { basename } from 'node:path'
import { z } from 'zod'
import { AreError, hasCode, messageOf } from '../../../errors.ts'
import { inMiB } from '../warehouse/limits.ts'
import { oneLine } from '../warehouse/manifest.ts'
import { lockfileLimits } from './limits.ts'

// npm 5 and 6 wrote `"resolved": false` at times.
const text = z.string().optional().catch(undefined)
const flag = z.boolean().catch(false)
const ranges = z.record(z.string(), z.unknown()).catch({})
const shared = { version: text, resolved: text, integrity: text, optional: flag }

const entrySchema = z.object({
  ...shared,
  name: text,
  link: flag,
  inBundle: flag,
  dependencies: ranges,
  devDependencies: ranges,
  optionalDependencies: ranges,
  peerDependencies: ranges,
})
const oldEntrySchema = z.object({
  ...shared,
  bundled: flag,
  requires: ranges,
  dependencies: ranges,
})
const lockfileSchema = z.object({
  name: text,
  lockfileVersion: z.int(),
  packages: ranges.unwrap().optional(),
  dependencies: ranges,
})

export type Entry = z.infer<typeof entrySchema>

/** The entries of an npm lockfile of version 1 to 3, by folder as versions 2 and 3 have them. */
export async function readEntries(file: string): Promise<Map<string, Entry>> {
  const lockfile = lockfileSchema.safeParse(await readJson(file)).data
  if (!lockfile)
    throw unusable(
      file,
      "has no lockfileVersion that is a number. Name the project's package-lock.json",
    )
  const { name, lockfileVersion, packages, dependencies } = lockfile
  if (lockfileVersion < 1 || lockfileVersion > 3) {
    const remedy = 'Write it anew with `npm install --package-lock-only --lockfile-version 3`'
    throw unusable(file, `has lockfileVersion ${lockfileVersion}, and ARE reads 1 to 3. ${remedy}`)
  }
  if (lockfileVersion > 1 && !packages)
    throw unusable(file, 'lists no packages. Restore it, or let npm write it anew')
  const entries = new Map([['', entryOf({ name })]])
  if (packages) {
    for (const [folder, entry] of Object.entries(packages)) entries.set(folder, entryOf(entry))
    return entries
  }
  const levels = [{ parent: '', dependencies }]
  for (const level of levels) {
    for (const [key, value] of Object.entries(level.dependencies)) {
      const old = oldEntrySchema.parse({ ...Object(value) })
      const folder = `${level.parent}node_modules/${key}`
      entries.set(folder, modernised(old))
      levels.push({ parent: `${folder}/`, dependencies: old.dependencies })
    }
  }
  return entries
}

/** An entry of any shape is read, so that a broken one is skipped by name and the rest go on. */
function entryOf(value: unknown): Entry {
  return entrySchema.parse({ ...Object(value) })
}

/** Version 1 keeps an alias, a URL or a path in `version`. */
function modernised(old: z.infer<typeof oldEntrySchema>): Entry {
  const entry = entryOf({ ...old, inBundle: old.bundled, dependencies: old.requires })
  const [, name, version] = /^npm:(.+)@([^@]+)$/.exec(old.version ?? '') ?? []
  if (name) return { ...entry, name, version }
  return old.version?.includes(':') ? { ...entry, resolved: old.version } : entry
}

async function readJson(file: string): Promise<unknown> {
  if (/^(pnpm-lock\.yaml|yarn\.lock|bun\.lockb?)$/.test(basename(file)))
    throw unusable(file, "is not npm's. Write one with `npm install --package-lock-only`")
  const bytes = await readBytes(file)
  if (!isUtf8(bytes) || bytes.includes(0))
    throw unusable(file, 'is not UTF-8 text. Save it as UTF-8')
  const json = new TextDecoder().decode(bytes)
  try {
    return JSON.parse(json)
  } catch (error) {
    if (/^<{7} /m.test(json))
      throw unusable(file, 'has merge conflicts. `npm install --package-lock-only` resolves them')
    throw unusable(
      file,
      `is not valid JSON (${oneLine(messageOf(error))}). Restore it, or let npm write it anew`,
    )
  }
}

async function readBytes(file: string): Promise<Buffer> {
  let fault = "is not a file. Name the project's package-lock.json"
  try {
    const stats = await stat(file)
    if (stats.size > lockfileLimits.fileBytes) fault = `is over ${inMiB(lockfileLimits.fileBytes)}`
    else if (stats.isFile()) return await readFile(file)
  } catch (error) {
    fault = hasCode(error, 'ENOENT')
      ? 'does not exist. Check the path, or write it with `npm install --package-lock-only`'
      : `cannot be read (${messageOf(error)})`
  }
  throw unusable(file, fault)
}

function unusable(file: string, fault: string): AreError {
  return new AreError('invalid', `The lockfile ${file} ${fault}.`)
}
