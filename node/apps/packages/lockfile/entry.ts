// What the readers of all formats make of a lockfile.
import { z } from 'zod'

export interface Entry {
  /** A project or workspace is not installed, and a bundled package is in its parent's tarball. */
  role: 'project' | 'bundled' | 'link' | 'package'
  name: string
  version?: string | undefined
  /** Where it came from, if the lockfile says: a URL, or a git or file address. */
  resolved?: string | undefined
  integrity?: string | undefined
  deprecated?: string | undefined
  /** The keys of the entries that it needs. */
  needs: { key: string; optional: boolean }[]
  /** The names that it cannot do without, and that no entry has. Only Yarn's reader says. */
  lacks?: string[]
  /** Where the lockfile says so itself. */
  optional?: boolean
  /** The client fetches it even on a platform where it does not install it. */
  isAlwaysFetched?: boolean
}

/** By the lockfile's own keys. */
export type Entries = Map<string, Entry>

/** Why a whole file cannot be read, as the rest of a sentence that begins with its name. */
export class LockfileFault extends Error {}

// An entry of any shape is read, so that a broken one is skipped by name and the rest go on.
export const text = z.string().optional().catch(undefined)
export const flag = z.boolean().catch(false)
export const record = z.record(z.string(), z.unknown()).catch({})

export function fieldsOf<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
): z.infer<Schema> {
  return schema.parse({ ...Object(value) })
}

/** `@acme/ui@npm:^1` gives `@acme/ui` and `npm:^1`. */
export function splitSpec(spec: string): [name: string, rest: string] {
  const at = spec.indexOf('@', 1)
  return at < 0 ? [spec, ''] : [spec.slice(0, at), spec.slice(at + 1)]
}

/** `keyOf` finds the entry that a dependency stands for. */
export function needsOf(
  lists: { required: object; optional: object },
  keyOf: (name: string, spec: string) => string | undefined,
): Entry['needs'] {
  return Object.entries({ ...lists.required, ...lists.optional }).flatMap(([name, spec]) => {
    const key = keyOf(name, typeof spec === 'string' ? spec : '')
    return key === undefined ? [] : [{ key, optional: Object.hasOwn(lists.optional, name) }]
  })
}
