// yarn.lock, of Yarn 1 and of its successors.
import { parseSyml } from '@yarnpkg/parsers'
import ssri from 'ssri'
import { z } from 'zod'
import { messageOf } from '../../../errors.ts'
import { oneLine } from '../warehouse/manifest.ts'
import {
  type Entries,
  type Entry,
  fieldsOf,
  LockfileFault,
  needsOf,
  record,
  splitSpec,
  text,
} from './entry.ts'

const classicSchema = z.object({
  version: text,
  resolved: text,
  integrity: text,
  dependencies: record,
  optionalDependencies: record,
})
const berrySchema = z.object({
  version: text,
  resolution: text,
  checksum: text,
  dependencies: record,
  dependenciesMeta: record,
})

type KeyOf = (name: string, range: string) => string | undefined

export function readYarnLock(source: string): Entries {
  const isBerry = /^"?__metadata"?:/m.test(source)
  // The library knows the old syntax by this first line, which Yarn 1 itself does without.
  const { __metadata, ...listed } = parsed(isBerry ? source : `# yarn lockfile v1\n${source}`)
  const specsIn = (key: string): string[] => key.split(/, +/)
  const keys = new Map(Object.keys(listed).flatMap(key => specsIn(key).map(spec => [spec, key])))
  const keyOf: KeyOf = (name, range) =>
    keys.get(`${name}@${range}`) ?? keys.get(`${name}@npm:${range}`)
  const entryOf = isBerry ? berryEntry : classicEntry
  // By name, since a project's `resolutions` list a dependency under another range.
  const names = new Set([...keys.keys()].map(spec => splitSpec(spec)[0]))
  return new Map(
    Object.entries(listed).map(([key, value]) => {
      const lacks = entryOf(key, value, name => name).needs.flatMap(need =>
        need.optional || names.has(need.key) ? [] : need.key,
      )
      return [key, { ...entryOf(key, value, keyOf), lacks }]
    }),
  )
}

function parsed(source: string): Record<string, unknown> {
  try {
    return parseSyml(source)
  } catch (error) {
    const cause = oneLine(messageOf(error))
    throw new LockfileFault(
      `is not in Yarn's form (${cause}). Restore it, or let Yarn write it anew`,
    )
  }
}

function classicEntry(key: string, value: unknown, keyOf: KeyOf): Entry {
  const { version, integrity, ...fields } = fieldsOf(classicSchema, value)
  const [alias, range] = splitSpec(key)
  const [resolved, sha1 = ''] = fields.resolved?.split('#') ?? []
  return {
    // What has no address is a folder.
    role: resolved || !version ? 'package' : 'link',
    name: range.startsWith('npm:') ? splitSpec(range.slice('npm:'.length))[0] : alias,
    ...{ version, resolved, isAlwaysFetched: true },
    integrity:
      integrity ?? (/^[\da-f]{40}$/.test(sha1) ? String(ssri.fromHex(sha1, 'sha1')) : undefined),
    needs: needsOf({ required: fields.dependencies, optional: fields.optionalDependencies }, keyOf),
  }
}

/** Its checksum is of Yarn's own zip file, so it names no tarball. */
function berryEntry(key: string, value: unknown, keyOf: KeyOf): Entry {
  const { resolution, checksum, dependencies, ...fields } = fieldsOf(berrySchema, value)
  const [name, reference] = splitSpec(resolution ?? key)
  const optional = Object.entries(dependencies).filter(
    ([name]) => Object(fields.dependenciesMeta[name]).optional === 'true',
  )
  const needs = needsOf({ required: dependencies, optional: Object.fromEntries(optional) }, keyOf)
  const [, protocol, selector = '', parameters] = /^(\w+):(.*?)(?:::(.*))?$/.exec(reference) ?? []
  if (protocol === 'workspace') return { role: 'project', name, needs }
  // A patch applies to an entry that is listed too.
  if (protocol === 'patch') return { role: 'bundled', name, needs: [] }
  if (protocol === 'link' || protocol === 'portal') return { role: 'link', name, needs }
  if (protocol !== 'npm') return { role: 'package', name, resolved: reference, needs }
  return {
    ...{ role: 'package', name, version: selector, needs },
    resolved: new URLSearchParams(parameters).get('__archiveUrl') ?? undefined,
    isAlwaysFetched: checksum !== undefined,
  }
}
