import { gunzipSync } from 'node:zlib'
import { z } from 'zod'
import type { TextOptions } from '../../../agents/apps/host/sdk/files.ts'
import type { BundleFile } from '../../../crypto/bundle.ts'
import { countSchema } from '../../../crypto/packing.ts'
import { hasCode, messageOf } from '../../errors.ts'
import { type Caller, defineMethod, type HostService } from '../../kernel/turns/services.ts'
import { MiB, turnLimits } from '../../limits.ts'
import type { AppHost } from '../app-host.ts'
import { FileError } from './file-error.ts'
import { decoderOf, formatOf, isGzip, isMalformed, malformedText } from './text-format.ts'
import { textSchema } from './text-schema.ts'

const rangeSchema = z.object({ offset: countSchema.optional(), length: countSchema.optional() })

/** Lets an agent read the files that were launched with it. */
export function resourcesService({ bundles }: Pick<AppHost, 'bundles'>): HostService {
  const find = (caller: Caller, path: string): BundleFile => {
    const { resources } = bundles.manifest(caller.bundle)
    const resource = resources.find(other => other.path === path)
    if (resource) return resource.file
    const some = resources.slice(0, 10).map(other => other.path)
    const hint = some.length > 0 ? `It has: ${some.join(', ')}.` : 'Launch it with --resource PATH.'
    throw new FileError(
      'ENOENT',
      `${caller.agent} has no resource ${JSON.stringify(path)}. ${hint}`,
    )
  }
  const read = (
    file: BundleFile,
    { offset = 0, length = file.sizeBytes }: z.infer<typeof rangeSchema>,
  ): Buffer => {
    if (Math.min(length, file.sizeBytes - offset) <= turnLimits.valueBytes) {
      return bundles.read(file, offset, length)
    }
    const message = `One read gives at most ${turnLimits.valueBytes / MiB} MiB. Use read(path, {offset, length}).`
    throw new FileError('EFBIG', message)
  }
  return {
    list: defineMethod({
      kind: 'read',
      level: 'guest',
      args: z.tuple([]),
      run: (_, caller) =>
        bundles
          .manifest(caller.bundle)
          .resources.map(({ path, file }) => ({ path, sizeBytes: file.sizeBytes })),
    }),
    read: defineMethod({
      kind: 'read',
      level: 'guest',
      args: z.tuple([z.string(), rangeSchema.optional()]),
      run: ([path, range = {}], caller) => new Uint8Array(read(find(caller, path), range)),
    }),
    text: defineMethod({
      kind: 'read',
      level: 'guest',
      args: z.tuple([z.string(), textSchema.optional()]),
      run: ([path, options = {}], caller) =>
        textOf(`The resource ${JSON.stringify(path)}`, read(find(caller, path), {}), options),
    }),
  }
}

function textOf(what: string, stored: Buffer, options: TextOptions): string {
  const bytes = isGzip(stored) ? unpack(what, stored) : stored
  const format = formatOf(bytes, options)
  const text = decoderOf(format)(bytes)
  if (isMalformed(bytes, text, format)) throw malformedText(what, format)
  return text.replace(/^\uFEFF+/, '')
}

function unpack(what: string, packed: Buffer): Buffer {
  try {
    return gunzipSync(packed, { maxOutputLength: turnLimits.valueBytes })
  } catch (error) {
    if (!hasCode(error, 'ERR_BUFFER_TOO_LARGE'))
      throw new FileError('EIO', `${what} is a damaged gzip file (${messageOf(error)}).`)
    const message = `${what} unpacks to over ${turnLimits.valueBytes / MiB} MiB. Launch it unpacked, and use read(path, {offset, length}).`
    throw new FileError('EFBIG', message)
  }
}
