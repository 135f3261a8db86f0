import type { LineOptions, LinePage } from '../../../../agents/apps/host/sdk/files.ts'
import { AreError } from '../../../errors.ts'
import { MiB } from '../../../limits.ts'
import { FileError } from '../file-error.ts'
import { fileLimits } from '../limits.ts'
import { formatOf, isGzip, malformedText } from '../text-format.ts'
import { type Confinement, type Opened, readRange, sizeOf } from './confinement.ts'
import { cursorAt, fits } from './cursor.ts'
import type { Filters } from './filter-thread.ts'
import type { GzipReaders } from './gzip.ts'
import { LineEndings } from './line-endings.ts'
import { fileStart, RotatedMeanwhile, resume, type Source } from './rotation.ts'
import { longestLineBytes, type Place, type Split, splitLines } from './split-lines.ts'

/** What calls of `lines` share. */
export interface LineReaders {
  thread: Filters
  gzip: GzipReaders
}

/** A file's bytes, unpacked if need be. */
interface Content {
  /** For messages. */
  label: string
  head: Buffer
  read(offset: number, length: number): Promise<Buffer>
}

/** Undefined if neither the file nor a rotated one for the cursor is there. */
export async function readLines(
  share: Confinement,
  names: string[],
  options: LineOptions,
  readers: LineReaders,
): Promise<LinePage | undefined> {
  for (let attempt = 1; attempt <= fileLimits.rotationAttempts; attempt++) {
    try {
      const source = await locate(share, names, options)
      if (!source) return undefined
      const label = JSON.stringify([...names.slice(0, -1), source.name].join('/'))
      return await pageOf(source, label, options, readers)
    } catch (error) {
      if (!(error instanceof RotatedMeanwhile)) throw error
    }
  }
  throw new AreError('conflict', 'The file is being rewritten while it is read. Try again later.')
}

async function locate(
  share: Confinement,
  names: string[],
  options: LineOptions,
): Promise<Source | undefined> {
  const file = await share.open(names)
  const label = JSON.stringify(names.join('/'))
  if (file?.stats.isDirectory())
    throw new FileError('EISDIR', `${label} is a folder. Use list() for it.`)
  if (options.cursor) return resume(share, names, file, options.cursor)
  if (!file) return undefined
  const place = options.from === 'end' ? await endOf(file, label, options) : fileStart
  return { name: names.at(-1) ?? '', file, place }
}

function headOf(file: Opened): Promise<Buffer> {
  return readRange(file, 0, 3)
}

/** Just after the last line ending, so that a line that is being written comes whole. */
async function endOf(file: Opened, label: string, options: LineOptions): Promise<Place> {
  const head = await headOf(file)
  if (isGzip(head))
    throw new AreError('invalid', `${label} is compressed, so it can be read only from its start.`)
  // An even offset, for UTF-16.
  const start = 2 * Math.floor(Math.max(sizeOf(file) - longestLineBytes, 0) / 2)
  const tail = await readRange(file, start, longestLineBytes + 1)
  const endings = new LineEndings(tail, formatOf(head, options).encoding)
  const place: Place = { offset: start, line: 1 }
  for (let at = endings.next(0); at < tail.length; at = endings.next(at + endings.unitBytes)) {
    place.offset = start + at + endings.unitBytes
    place.afterReturn = endings.isReturn(at)
  }
  return place
}

async function pageOf(
  { name, file, place, next, gap }: Source,
  label: string,
  options: LineOptions,
  { thread, gzip }: LineReaders,
): Promise<LinePage> {
  const given = options.cursor
  const before = given && place === given ? given : await cursorAt(file, place)
  const head = await headOf(file)
  const deadline = performance.now() + fileLimits.scanMs
  const scanOf = (content: Content): Promise<Split> =>
    scan(content, place, options, deadline, thread)
  const { lines, unfinished, ...end } = isGzip(head)
    ? await gzip.use(file, place.offset, async (reader): Promise<Split> => {
        if (!(await reader.seek(file, label, place.offset, deadline)))
          return { lines: [], place, isFull: true }
        return scanOf({
          label,
          head: reader.head,
          read: (...range) => reader.read(file, label, ...range),
        })
      })
    : await scanOf({ label, head, read: (...range) => readRange(file, ...range) })
  const movesOn = next && !end.isFull
  const cursor = movesOn
    ? await cursorAt(next, fileStart)
    : await cursorAt(file, end.place, isGzip(head))
  // A file that was truncated meanwhile has given lines of its new content at the old offsets.
  if (!(await fits(file, before))) throw new RotatedMeanwhile()

  const page: LinePage = { lines, cursor, more: end.isFull || next !== undefined, file: name }
  // No one will finish the last line of a file that has a successor.
  if (unfinished && movesOn) lines.push(unfinished)
  else if (unfinished) page.unfinished = unfinished
  if (gap) page.gap = true
  return page
}

async function scan(
  content: Content,
  start: Place,
  options: LineOptions,
  deadline: number,
  thread: Filters,
): Promise<Split> {
  const { limit = fileLimits.defaultPageLines, contains, pattern, ignoreCase, whole } = options
  const filter = { contains, pattern, ignoreCase }
  const format = formatOf(content.head, options)
  const isFiltered = Boolean(contains || pattern)
  const usualBytes = isFiltered ? fileLimits.filteredBlockBytes : fileLimits.blockBytes
  const room = { lines: limit, chars: fileLimits.pageChars }
  const lines: Split['lines'] = []
  for (let place = start, blockBytes = usualBytes; ; ) {
    const bytes = await content.read(place.offset, blockBytes)
    const isLast = bytes.length < blockBytes
    const block = { bytes, place, isLast, format, filter, room, keepsWhole: whole }
    const split = isFiltered ? await thread.split(block) : splitLines(block)
    place = split.place
    for (const line of split.lines) {
      lines.push(line)
      room.lines--
      room.chars -= line.text.length
    }
    const isStuck = place.offset === block.place.offset && !split.isFull && !isLast
    if (split.isMalformed || (isStuck && blockBytes > fileLimits.wholeLineBytes)) {
      // The lines before it are not lost: the next page throws.
      if (whole && lines.length > 0) return { lines, place, isFull: true }
      const what = `Line ${place.line} of ${content.label}`
      if (split.isMalformed) throw malformedText(what, format)
      const message = `${what} is longer than ${fileLimits.wholeLineBytes / MiB} MiB. lines() gives such a line in pieces.`
      throw new FileError('EFBIG', message)
    }
    if (split.isFull || isLast) return { ...split, lines }
    // With room for the line ending.
    blockBytes = isStuck ? Math.min(4 * blockBytes, fileLimits.wholeLineBytes + 2) : usualBytes
    if (isStuck) continue
    if (place.offset - start.offset >= fileLimits.scanBytes || performance.now() > deadline) {
      return { lines, place, isFull: true }
    }
  }
}
