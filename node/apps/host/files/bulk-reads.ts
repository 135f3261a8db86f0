// The reads that may carry much data. They run in the peer, and in a native step's own process.
import type {
  LineOptions,
  LinePage,
  WalkCursor,
  WalkPage,
} from '../../../../agents/apps/host/sdk/files.ts'
import type { Caller } from '../../../kernel/turns/services.ts'
import { MiB, turnLimits } from '../../../limits.ts'
import { FileError } from '../file-error.ts'
import { readRange, sizeOf } from './confinement.ts'
import type { Filters } from './filter-thread.ts'
import { GzipReaders } from './gzip.ts'
import { readLines } from './line-pages.ts'
import type { SharedFolders } from './shared-folders.ts'
import { Walker } from './walking.ts'

/** Their arguments have been checked. */
export interface BulkReads {
  read(
    args: [share: string, path: string, range?: { offset?: number; length?: number }],
    caller: Caller,
  ): Promise<Uint8Array>
  lines(
    args: [share: string, path: string, options?: LineOptions],
    caller: Caller,
  ): Promise<LinePage>
  walk(
    args: [share: string, glob?: string, cursor?: WalkCursor | null],
    caller: Caller,
  ): Promise<WalkPage>
}

export function bulkReads(folders: SharedFolders, filters: Filters): BulkReads {
  const readers = { thread: filters, gzip: new GzipReaders() }
  const walker = new Walker(filters)
  return {
    read: ([name, path, { offset = 0, length = Infinity } = {}], caller) =>
      folders.read([name, path, caller], async (share, names) => {
        const file = await share.open(names)
        if (!file) return undefined
        if (!file.stats.isFile())
          throw new FileError('EISDIR', `"${path}" is a folder. Use list() for it.`)
        if (Math.min(length, sizeOf(file) - offset) <= turnLimits.valueBytes)
          return readRange(file, offset, length)
        const message = `One read gives at most ${turnLimits.valueBytes / MiB} MiB. Use read(share, path, {offset, length}), or lines().`
        throw new FileError('EFBIG', message)
      }),
    lines: ([name, path, options = {}], caller) =>
      folders.read([name, path, caller], (share, names) =>
        readLines(share, names, options, readers),
      ),
    walk: ([name, glob = '**', cursor], caller) =>
      folders.read([name, glob, caller], (share, names) => {
        const explain = (error: unknown, path: string): Error =>
          folders.explain(error, [name, path, caller])
        return walker.page({ share, glob: names.join('/') || '**', explain }, cursor)
      }),
  }
}
