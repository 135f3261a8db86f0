// The host's side of the stand-ins in agents/apps/packages/trial. None of these reads or changes anything.
import { createHash, createHmac, getHashes } from 'node:crypto'
import zlib from 'node:zlib'
import { z } from 'zod'
import { languageObjects } from '../../../../../agents/apps/packages/trial/language-objects.ts'
import { intlLimits } from '../../../../limits.ts'
import { IntlAnswers } from '../../../../platform/sandbox/intl-answers.ts'
import { trialLimits } from '../limits.ts'
import { Lacking } from './module-tree.ts'

type Methods = Record<string, (...args: unknown[]) => unknown>

const intlCall = z.tuple([z.string(), z.string(), z.string(), z.string()])
const collateCall = z.tuple([z.string(), z.string(), z.string()])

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

/** A hit must hold in this machine's Node, so the defaults are its own. */
const { locale, timeZone } = new Intl.DateTimeFormat().resolvedOptions()
const intl = new IntlAnswers({ locale, timeZone })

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

  dateText: (method, time) =>
    new Date(Number(time))[method === 'toString' ? method : 'toTimeString'](),

  intl(...call) {
    const [kind, settings, member, args] = intlCall.parse(call)
    requireRoom(settings, args.length)
    return intl.intl(kind, settings, member, args)
  },

  collate(...call) {
    const [settings, one, other] = collateCall.parse(call)
    requireRoom(settings, one.length + other.length)
    return intl.collate(settings, one, other)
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

/** Node has no such limits, so a package that catches their error must not count as a hit. */
function requireRoom(settings: string, chars: number): void {
  if (settings.length <= intlLimits.intlSettingsChars && chars <= intlLimits.intlChars) return
  throw new Lacking('It passed more data to Intl than a trial allows.')
}

export function math(name: string, x: number, y: number): number {
  return Object.hasOwn(Math, name) ? Reflect.get(Math, name)(x, y) : Number.NaN
}
