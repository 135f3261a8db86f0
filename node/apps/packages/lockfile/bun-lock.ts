// bun.lock, which is JSON with trailing commas. Bun publishes no reader of it.
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser'
import { z } from 'zod'
import {
  type Entries,
  type Entry,
  fieldsOf,
  flag,
  LockfileFault,
  needsOf,
  record,
  splitSpec,
  text,
} from './entry.ts'

const detailsSchema = z.object({
  name: text,
  bundled: flag,
  dependencies: record,
  devDependencies: record,
  optionalDependencies: record,
  peerDependencies: record,
})
const lockfileSchema = z.object({ workspaces: record, packages: record })

export function readBunLock(source: string): Entries {
  const errors: ParseError[] = []
  const document = parse(source, errors, { allowTrailingComma: true })
  if (errors[0]) {
    const line = source.slice(0, errors[0].offset).split('\n').length
    throw new LockfileFault(
      `is not valid JSON (${printParseErrorCode(errors[0].error)} in line ${line}). Restore it, or let Bun write it anew`,
    )
  }
  const { workspaces, packages } = fieldsOf(lockfileSchema, document)
  const entries: Entries = new Map()
  for (const [folder, value] of Object.entries(workspaces)) {
    const { name = folder } = fieldsOf(detailsSchema, value)
    const needs = needsIn(value, folder && name, packages)
    entries.set(`workspace:${folder}`, { role: 'project', name, needs })
  }
  for (const [key, value] of Object.entries(packages)) {
    const [spec, ...rest]: unknown[] = Array.isArray(value) ? value : []
    const details = rest.find(it => typeof it === 'object')
    const needs = needsIn(details, key, packages)
    const entry = { ...packageOf(text.parse(spec) ?? key, rest), needs }
    entries.set(
      key,
      fieldsOf(detailsSchema, details).bundled ? { ...entry, role: 'bundled' } : entry,
    )
  }
  return entries
}

/** A registry's package is `["name@version", address, details, integrity]`. */
function packageOf(spec: string, [address, , integrity]: unknown[]): Omit<Entry, 'needs'> {
  const [name, version] = splitSpec(spec)
  if (/^(workspace|link|root):/.test(version)) return { role: 'link', name }
  if (/[:/]/.test(version)) return { role: 'package', name, resolved: version }
  // The address is empty for the default registry.
  const resolved = text.parse(address) || undefined
  return { role: 'package', name, version, resolved, integrity: text.parse(integrity) || undefined }
}

/** A key is the path of names that leads to the package, and the nearest one on the way up counts. */
function needsIn(value: unknown, key: string, packages: object): Entry['needs'] {
  const lists = fieldsOf(detailsSchema, value)
  const required = { ...lists.dependencies, ...lists.devDependencies, ...lists.peerDependencies }
  const steps = key.match(/(?:@[^/]+\/)?[^/]+/g) ?? []
  return needsOf({ required, optional: lists.optionalDependencies }, name => {
    for (let depth = steps.length; depth >= 0; depth--) {
      const nested = [...steps.slice(0, depth), name].join('/')
      if (Object.hasOwn(packages, nested)) return nested
    }
    return undefined
  })
}
