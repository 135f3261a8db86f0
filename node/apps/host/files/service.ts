import { z } from 'zod'
import { countSchema } from '../../../../crypto/packing.ts'
import { defineMethod, type HostService } from '../../../kernel/turns/services.ts'
import { FileError } from '../file-error.ts'
import { fileLimits } from '../limits.ts'
import { dataSchema, textSchema } from '../text-schema.ts'
import { bulkReads } from './bulk-reads.ts'
import { FilterThread } from './filter-thread.ts'
import { hashOfFile } from './hashing.ts'
import { infoOf, listPage } from './listing.ts'
import type { SharedFolders } from './shared-folders.ts'

const text = z.string().max(fileLimits.pathChars)
const pageSchema = z.strictObject({
  after: text.default(''),
  limit: z.int().min(1).max(fileLimits.pageEntries).default(fileLimits.defaultPageEntries),
})
const rangeSchema = z.strictObject({
  offset: countSchema.optional(),
  length: countSchema.optional(),
})
const cursorSchema = z.object({
  offset: countSchema,
  line: countSchema,
  inode: z.string().max(32),
  head: countSchema.max(fileLimits.markBytes),
  mark: z.string().max(32),
  modifiedAt: z.number(),
  afterReturn: z.boolean().optional(),
  isPacked: z.boolean().optional(),
})
const linesSchema = textSchema.extend({
  cursor: cursorSchema.nullish(),
  from: z.enum(['start', 'end']).optional(),
  limit: z.int().min(1).max(fileLimits.pageLines).optional(),
  contains: z.string().max(fileLimits.containsChars).optional(),
  pattern: z.string().max(fileLimits.patternChars).optional(),
  ignoreCase: z.boolean().optional(),
  whole: z.boolean().optional(),
})
const globSchema = z.string().min(1).max(fileLimits.globChars)
const walkCursorSchema = z.object({ id: z.uuid(), after: z.array(text).max(fileLimits.pathChars) })

/** Shared folders. Anyone may call its reads: each share has a level of its own. */
export function filesService(folders: SharedFolders): HostService {
  const reads = bulkReads(folders, new FilterThread())

  return {
    shares: defineMethod({
      kind: 'read',
      level: 'guest',
      args: z.tuple([]),
      run: (_, caller) => folders.visibleTo(caller),
    }),
    list: defineMethod({
      kind: 'read',
      level: 'guest',
      args: z.tuple([text, text.optional(), pageSchema.optional()]),
      run: ([name, path = '', page = pageSchema.parse({})], caller) =>
        folders.read([name, path, caller], async (share, names) => {
          const folder = await share.open(names)
          if (!folder?.stats.isFile()) return folder && listPage(share, names, folder, page)
          throw new FileError('ENOTDIR', `"${path}" is a file. Use lines() or read() for it.`)
        }),
    }),
    stat: defineMethod({
      kind: 'read',
      level: 'guest',
      args: z.tuple([text, text]),
      run: ([name, path], caller) =>
        folders.read([name, path, caller], async (share, names) => {
          const opened = await share.open(names)
          return opened && infoOf(names.at(-1) ?? '', opened)
        }),
    }),
    read: defineMethod({
      kind: 'read',
      level: 'guest',
      args: z.tuple([text, text, rangeSchema.optional()]),
      run: reads.read,
    }),
    lines: defineMethod({
      kind: 'read',
      level: 'guest',
      args: z.tuple([text, text, linesSchema.optional()]),
      run: reads.lines,
    }),
    walk: defineMethod({
      kind: 'read',
      level: 'guest',
      args: z.tuple([text, globSchema.optional(), walkCursorSchema.nullish()]),
      run: reads.walk,
    }),
    hash: defineMethod({
      kind: 'job',
      level: 'guest',
      args: z.tuple([text, text]),
      run: ([name, path], caller, signal) =>
        folders.open([name, path, caller], async (share, names) => {
          const file = await folders.queued(caller, () => share.open(names))
          if (file?.stats.isDirectory())
            throw new FileError('EISDIR', `"${path}" is a folder. Use walk() for its files.`)
          return file && hashOfFile(file, signal, read => folders.queued(caller, read))
        }),
    }),
    write: defineMethod({
      kind: 'job',
      level: 'member',
      args: z.tuple([text, text, dataSchema]),
      changes: () => true,
      run: ([name, path, data], caller, signal, { id }) =>
        folders.change([name, path, caller], { verb: 'writes', signal }, (share, names, signal) =>
          folders.queued(caller, () => share.write(names, data, { id, signal })),
        ),
    }),
    remove: defineMethod({
      kind: 'job',
      level: 'member',
      args: z.tuple([text, text]),
      changes: () => true,
      run: ([name, path], caller, signal) =>
        folders.change([name, path, caller], { verb: 'removes', signal }, (share, names, signal) =>
          folders.queued(caller, () => {
            signal.throwIfAborted()
            return share.remove(names)
          }),
        ),
    }),
  }
}
