import { z } from 'zod'
import { whyLevel } from '../../../../agents/formats/levels.ts'
import type { Level } from '../../../../agents/formats/message.ts'
import { countSchema } from '../../../../crypto/packing.ts'
import { AreError, hasCode } from '../../../errors.ts'
import { grants } from '../../../kernel/security/access.ts'
import { type Caller, defineMethod, type HostService } from '../../../kernel/turns/services.ts'
import { MiB, turnLimits } from '../../../limits.ts'
import { FairLimit } from '../../../platform/fair-queue.ts'
import type { Log } from '../../../platform/log.ts'
import { FileError } from '../file-error.ts'
import { fileLimits } from '../limits.ts'
import { textSchema } from '../text-schema.ts'
import { Confinement, namesOf, readRange, type Secrets, sizeOf } from './confinement.ts'
import { cursorSchema } from './cursor.ts'
import { FilterThread } from './filter-thread.ts'
import { GzipReaders } from './gzip.ts'
import { readLines } from './line-pages.ts'
import { infoOf, listPage } from './listing.ts'

export interface Sharing {
  /** The peer's name. */
  here: string
  /** Asked at each call, so that `are unshare` holds at once. */
  shares(): Record<string, { folder: string; level: Level }>
  secrets: Secrets
  log: Log
}

const text = z.string().max(fileLimits.pathChars)
const pageSchema = z.strictObject({
  after: text.default(''),
  limit: z.int().min(1).max(fileLimits.pageEntries).default(fileLimits.defaultPageEntries),
})
const rangeSchema = z.strictObject({
  offset: countSchema.default(0),
  length: countSchema.default(Number.POSITIVE_INFINITY),
})
const linesSchema = textSchema.extend({
  cursor: cursorSchema.nullish(),
  from: z.enum(['start', 'end']).optional(),
  limit: z.int().min(1).max(fileLimits.pageLines).optional(),
  contains: z.string().max(fileLimits.containsChars).optional(),
  pattern: z.string().max(fileLimits.patternChars).optional(),
  ignoreCase: z.boolean().optional(),
})

/** Shared folders, read-only. Anyone may call it: each share has a level of its own. */
export function filesService({ here, shares, secrets, log }: Sharing): HostService {
  // Few calls at once, so that a slow share cannot take all of libuv's threads from the store.
  const disk = new FairLimit<string>({
    capacity: fileLimits.callsAtOnce,
    mayStart: (agent, running) => !running.includes(agent),
  })
  const readers = { thread: new FilterThread(), gzip: new GzipReaders() }

  const visibleTo = ({ level }: Caller): string[] =>
    Object.entries(shares())
      .filter(([, share]) => grants(level, share.level))
      .map(([name]) => name)
      .sort()

  const folderOf = (name: string, caller: Caller): string => {
    const share = Object.hasOwn(shares(), name) ? shares()[name] : undefined
    if (!share) {
      const visible = visibleTo(caller).join(', ') || 'none'
      const message = `${here} has no share ${JSON.stringify(name)}. Those for ${caller.agent} are: ${visible}.`
      throw new AreError('not-found', message)
    }
    if (grants(caller.level, share.level)) return share.folder
    const message = `The share ${name} needs the level ${share.level}, and ${whyLevel(caller.agent, caller, here)}.`
    throw new AreError('forbidden', message)
  }

  const queued = async <T>({ agent }: Caller, work: () => Promise<T>): Promise<T> => {
    if (disk.size < fileLimits.waitingCalls) return disk.run(agent, work)
    throw new AreError('conflict', 'Too many reads of shared files are waiting. Try again later.')
  }

  /** `work` gives undefined for a path that is not there. */
  const within = <T>(
    [name, path, caller]: [share: string, path: string, caller: Caller],
    work: (share: Confinement, names: string[]) => Promise<T | undefined>,
  ): Promise<T> =>
    queued(caller, async () => {
      const folder = folderOf(name, caller)
      const what = `${JSON.stringify(path)} in the share ${name} at ${here}`
      let share: Confinement | undefined
      try {
        share = await Confinement.of(folder, secrets)
        if (!share) {
          const message = `The folder of the share ${name} is gone. The user of ${here} can share it anew.`
          throw new AreError('not-found', message)
        }
        const result = await work(share, namesOf(path))
        if (result !== undefined) return result
        throw new FileError('ENOENT', `There is no file or folder ${what}.`)
      } catch (error) {
        if (error instanceof AreError || error instanceof FileError) throw error
        // The system's own message names the host's path.
        if (hasCode(error, 'EACCES') || hasCode(error, 'EPERM')) {
          throw new FileError('EACCES', `The peer has no permission to read ${what}.`)
        }
        log.warn({ err: error, share: name }, 'A shared file could not be read')
        throw new FileError('EIO', `${what} could not be read. The peer's log says why.`)
      } finally {
        await share?.close()
      }
    })

  return {
    shares: defineMethod({
      kind: 'read',
      level: 'guest',
      args: z.tuple([]),
      run: (_, caller) => visibleTo(caller),
    }),
    list: defineMethod({
      kind: 'read',
      level: 'guest',
      args: z.tuple([text, text.optional(), pageSchema.optional()]),
      run: ([name, path = '', page = pageSchema.parse({})], caller) =>
        within([name, path, caller], async (share, names) => {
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
        within([name, path, caller], async (share, names) => {
          const opened = await share.open(names)
          return opened && infoOf(names.at(-1) ?? '', opened)
        }),
    }),
    read: defineMethod({
      kind: 'read',
      level: 'guest',
      args: z.tuple([text, text, rangeSchema.optional()]),
      run: ([name, path, { offset, length } = rangeSchema.parse({})], caller) =>
        within([name, path, caller], async (share, names) => {
          const file = await share.open(names)
          if (!file) return undefined
          if (!file.stats.isFile()) {
            throw new FileError('EISDIR', `"${path}" is a folder. Use list() for it.`)
          }
          if (Math.min(length, sizeOf(file) - offset) <= turnLimits.valueBytes) {
            return readRange(file, offset, length)
          }
          const message = `One read gives at most ${turnLimits.valueBytes / MiB} MiB. Use read(share, path, {offset, length}), or lines().`
          throw new FileError('EFBIG', message)
        }),
    }),
    lines: defineMethod({
      kind: 'read',
      level: 'guest',
      args: z.tuple([text, text, linesSchema.optional()]),
      run: ([name, path, options = {}], caller) =>
        within([name, path, caller], (share, names) => readLines(share, names, options, readers)),
    }),
  }
}
