import type { LineFilter, LineOptions, LinePage } from '../../../../agents/apps/host/sdk/files.ts'
import { AreError } from '../../../errors.ts'
import { fileLimits } from '../limits.ts'
import { type Confinement, type Opened, readRange, sizeOf } from './confinement.ts'
import { cursorAt, fits } from './cursor.ts'
import type { FilterThread } from './filter-thread.ts'
import { fileStart, RotatedMeanwhile, resume, type Source } from './rotation.ts'
import { longestLineBytes, type Place, type Split, splitLines } from './split-lines.ts'

/** Undefined if neither the file nor a rotated one for the cursor is there. */
export async function readLines(
  share: Confinement,
  names: string[],
  options: LineOptions,
  thread: FilterThread,
): Promise<LinePage | undefined> {
  for (let attempt = 1; attempt <= fileLimits.rotationAttempts; attempt++) {
    try {
      const source = await locate(share, names, options)
      return source && (await pageOf(source, options, thread))
    } catch (error) {
      if (!(error instanceof RotatedMeanwhile)) throw error
    }
  }
  throw new AreError('conflict', 'The file is being rewritten while it is read. Try again later.')
}

async function locate(
  share: Confinement,
  names: string[],
  { cursor, from }: LineOptions,
): Promise<Source | undefined> {
  const file = await share.open(names)
  if (file?.stats.isDirectory()) {
    throw new AreError('invalid', `"${names.join('/')}" is a folder. Use list() for it.`)
  }
  if (file && (await isUtf16(file))) {
    const message = `"${names.join('/')}" is UTF-16 text, and lines() reads UTF-8. Use read() with a TextDecoder.`
    throw new AreError('invalid', message)
  }
  if (cursor) return resume(share, names, file, cursor)
  if (!file) return undefined
  return { name: names.at(-1) ?? '', file, place: from === 'end' ? await endOf(file) : fileStart }
}

/** As Windows PowerShell writes logs. Taken for UTF-8, no line of it would ever match a filter. */
async function isUtf16(file: Opened): Promise<boolean> {
  return ['fffe', 'feff'].includes((await readRange(file, 0, 2)).toString('hex'))
}

/** Just after the last line ending, so that a line that is being written comes whole. */
async function endOf(file: Opened): Promise<Place> {
  const start = Math.max(sizeOf(file) - longestLineBytes, 0)
  const tail = await readRange(file, start, longestLineBytes)
  return { offset: start + tail.lastIndexOf('\n') + 1, line: 1 }
}

async function pageOf(
  { name, file, place, next, gap }: Source,
  {
    cursor: given,
    limit = fileLimits.defaultPageLines,
    contains,
    pattern,
    ignoreCase,
  }: LineOptions,
  thread: FilterThread,
): Promise<LinePage> {
  const before = given && place === given ? given : await cursorAt(file, place)
  const filter = { contains, pattern, ignoreCase }
  const { lines, unfinished, ...end } = await scan(file, place, limit, filter, thread)
  const movesOn = next && !end.isFull
  const cursor = movesOn ? await cursorAt(next, fileStart) : await cursorAt(file, end.place)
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
  file: Opened,
  start: Place,
  limit: number,
  filter: LineFilter,
  thread: FilterThread,
): Promise<Split> {
  const isFiltered = Boolean(filter.contains || filter.pattern)
  const deadline = performance.now() + fileLimits.scanMs
  const room = { lines: limit, chars: fileLimits.pageChars }
  const lines: Split['lines'] = []
  for (let place = { offset: start.offset, line: start.line }; ; ) {
    const blockBytes = isFiltered ? fileLimits.filteredBlockBytes : fileLimits.blockBytes
    const bytes = await readRange(file, place.offset, blockBytes)
    const block = { bytes, place, isLast: bytes.length < blockBytes, filter, room }
    const split = isFiltered ? await thread.split(block) : splitLines(block)
    for (const line of split.lines) {
      lines.push(line)
      room.lines--
      room.chars -= line.text.length
    }
    place = split.place
    if (split.isFull || block.isLast) return { ...split, lines }
    if (place.offset - start.offset >= fileLimits.scanBytes || performance.now() > deadline) {
      return { lines, place, isFull: true }
    }
  }
}
