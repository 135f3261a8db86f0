// The host's side of the stand-ins in agents/apps/packages/trial. None of these reads or changes anything.
import { createHash, createHmac, getHashes } from 'node:crypto'
import zlib from 'node:zlib'
import { LRUCache } from 'lru-cache'
import { z } from 'zod'
import { languageObjects } from '../../../../../agents/apps/packages/trial/language-objects.ts'
import { trialLimits } from '../limits.ts'

type Methods = Record<string, (...args: unknown[]) => unknown>

const values = z.array(
  z.tuple([z.string(), z.unknown().optional()]).transform(([kind, value]): unknown => {
    if (kind === 'date') return new Date(Number(value))
    if (kind === 'number') return Number(value)
    return kind === 'bigint' ? BigInt(String(value)) : value
  }),
)

const localCall = z.tuple([
  z.string().regex(/^(?:toLocale\w+|localeCompare|toString|toTimeString)$/),
  values,
])

const intlCall = z.tuple([
  z.string().regex(/^(?:Collator|DisplayNames|PluralRules|Segmenter|\w+Format)$/),
  values,
  z.string().regex(/^(?:compare|of|select|segment|resolvedOptions|format\w*)$/),
  values,
])

const digestCall = z.tuple([
  z.string(),
  z.string(),
  z.enum(['hex', 'base64', 'base64url', 'binary', 'latin1']),
  z.string().optional(),
])

const zlibCall = z.tuple([
  z.enum(['deflate', 'deflateRaw', 'gzip', 'inflate', 'inflateRaw', 'gunzip', 'unzip']),
  z.string(),
  z.object({ level: z.int(), memLevel: z.int(), strategy: z.int(), windowBits: z.int() }).partial(),
])

/** Making one takes far longer than using it. */
const formatters = new LRUCache<string, Methods>({
  max: 64,
  maxSize: 65_536,
  sizeCalculation: (_, key) => key.length,
})

export const computations: Methods = {
  release: () => ({
    platform: process.platform,
    arch: process.arch,
    version: process.version,
    versions: { node: process.versions.node, v8: process.versions.v8 },
    release: { name: 'node' },
  }),

  namesIn: index => Object.getOwnPropertyNames(languageObjects()[Number(index)] ?? {}),

  hashNames: getHashes,

  parseDate: text => Date.parse(String(text)),

  localMethod(...call) {
    const [method, [self, ...args]] = localCall.parse(call)
    return (self as Methods)[method]?.(...args)
  },

  intl(...call) {
    const [kind, settings, method, args] = intlCall.parse(call)
    const key = JSON.stringify(call.slice(0, 2))
    const formatter: Methods =
      formatters.get(key) ?? Reflect.construct(Reflect.get(Intl, kind), settings)
    formatters.set(key, formatter)
    const result = formatter[method]?.(...args)
    if (method !== 'segment') return result
    // Each segment holds the whole input, which would make the answer quadratic.
    return Array.from(result as Intl.Segments, ({ input: _, ...segment }) => segment)
  },

  zlib(...call) {
    const [method, data, settings] = zlibCall.parse(call)
    const options = { ...settings, maxOutputLength: trialLimits.questionChars }
    return zlib[`${method}Sync`](Buffer.from(data, 'base64'), options).toString('base64')
  },

  digest(...call) {
    const [algorithm, data, encoding, key] = digestCall.parse(call)
    const hash =
      key === undefined ? createHash(algorithm) : createHmac(algorithm, Buffer.from(key, 'base64'))
    return hash.update(data, 'base64').digest().toString(encoding)
  },
}

export function math(name: string, x: number, y: number): number {
  return Object.hasOwn(Math, name) ? Reflect.get(Math, name)(x, y) : Number.NaN
}
