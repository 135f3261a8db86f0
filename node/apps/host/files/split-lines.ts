// Bytes into lines. It does no I/O, and runs on whichever thread calls it.

import type { Line, LineFilter } from '../../../../agents/apps/host/sdk/files.ts'
import { fileLimits } from '../limits.ts'

export interface Place {
  offset: number
  line: number
}

export interface Block {
  bytes: Uint8Array
  /** Of the first byte. */
  place: Place
  /** The file ends with this block. */
  isLast: boolean
  filter: LineFilter
  /** What the page can still take. */
  room: { lines: number; chars: number }
}

export interface Split {
  lines: Line[]
  /** Just after the last line that was looked at. */
  place: Place
  /** It stopped for lack of room, not of bytes. */
  isFull: boolean
  /** What follows the file's last line ending, if the filter lets it pass. */
  unfinished?: Line
}

const { pieceBytes, pieceOverlapBytes } = fileLimits
export const longestLineBytes = pieceBytes + pieceOverlapBytes

const newline = 0x0a

export function splitLines({ bytes: given, place, isLast, filter, room }: Block): Split {
  const bytes = Buffer.from(given.buffer, given.byteOffset, given.length)
  const [literal, pattern] = expressionsOf(filter)
  // Most blocks lack the literal, and then their lines need only be counted.
  const mayPass = !literal || literal.test(bytes.toString())
  const lines: Line[] = []
  let { line } = place
  let start = 0
  let chars = 0

  const textTo = (end: number): string => {
    const text = bytes.toString('utf8', start, end)
    return place.offset + start === 0 ? text.replace(/^\uFEFF/, '') : text
  }
  const passing = (end: number): Line | undefined => {
    if (!mayPass) return undefined
    const text = textTo(end)
    if (literal?.test(text) === false || pattern?.test(text) === false) return undefined
    return { number: line, offset: place.offset + start, text }
  }
  const withoutReturn = (end: number): number => (bytes[end - 1] === 0x0d ? end - 1 : end)
  const stop = (isFull: boolean): Split => ({
    lines,
    place: { offset: place.offset + start, line },
    isFull,
  })

  while (start < bytes.length) {
    if (lines.length >= room.lines || chars >= room.chars) return stop(true)
    const ending = bytes.indexOf(newline, start)
    let found: Line | undefined
    if ((ending < 0 ? bytes.length : ending) - start > longestLineBytes) {
      // The filter sees a little of the next piece too, so that it misses no match on the border.
      const end = characterStart(bytes, start + pieceBytes)
      found = passing(start + longestLineBytes)
      found &&= { ...found, text: textTo(end), continues: true }
      start = end
    } else if (ending >= 0) {
      found = passing(withoutReturn(ending))
      start = ending + 1
      line++
    } else {
      const unfinished = isLast ? passing(withoutReturn(bytes.length)) : undefined
      return unfinished ? { ...stop(false), unfinished } : stop(false)
    }
    if (found) lines.push(found)
    chars += found?.text.length ?? 0
  }
  return stop(false)
}

function expressionsOf({ contains, pattern, ignoreCase }: LineFilter): (RegExp | undefined)[] {
  const escaped = contains?.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
  return [escaped, pattern].map(source =>
    source ? new RegExp(source, ignoreCase ? 'i' : '') : undefined,
  )
}

/** Steps back over the at most three bytes that continue a UTF-8 character. */
function characterStart(bytes: Buffer, at: number): number {
  let start = at
  while (at - start < 3 && (bytes.readUint8(start) & 0xc0) === 0x80) start--
  return start
}
