// Bytes into lines. It does no I/O, and runs on whichever thread calls it.

import { isAscii } from 'node:buffer'
import type { Line, LineFilter } from '../../../../agents/apps/host/sdk/files.ts'
import { fileLimits } from '../limits.ts'
import { decoderOf, isMalformed, isSuspect, type TextFormat } from '../text-format.ts'
import { LineEndings } from './line-endings.ts'

export interface Place {
  offset: number
  line: number
  /** The line before ended in CR, so an LF here is the rest of that ending. */
  afterReturn?: boolean | undefined
}

export interface Block {
  bytes: Uint8Array
  /** Of the first byte. */
  place: Place
  /** The file ends with this block. */
  isLast: boolean
  format: TextFormat
  filter: LineFilter
  /** A long line is left for a larger block, and not given in pieces. */
  keepsWhole?: boolean | undefined
  /** What the page can still take. */
  room: { lines: number; chars: number }
}

export interface Split {
  lines: Line[]
  /** Just after the last line that was looked at. */
  place: Place
  /** It stopped for lack of room, not of bytes. */
  isFull: boolean
  /** It stopped at a line that is not text in this format. */
  isMalformed?: boolean
  /** What follows the file's last line ending, if the filter lets it pass. */
  unfinished?: Line
}

const { pieceBytes, pieceOverlapBytes } = fileLimits
export const longestLineBytes = pieceBytes + pieceOverlapBytes

export function splitLines(block: Block): Split {
  const { bytes: given, place, isLast, format, filter, room, keepsWhole } = block
  const bytes = Buffer.from(given.buffer, given.byteOffset, given.length)
  const decode = decoderOf(format)
  const endings = new LineEndings(bytes, format.encoding)
  const [literal, pattern] = expressionsOf(filter)
  // Most blocks are well formed and lack the literal, and then their lines need only be counted.
  // The block's end may cut a character, which the next block then has whole.
  const whole = literal && decode(bytes)
  const mayMatter =
    !whole ||
    literal.test(whole) ||
    isSuspect(whole.endsWith('\uFFFD') ? whole.slice(0, -1) : whole)
  // One decoding serves all lines then. Not with a filter, as each line would keep the block alive.
  const isPlain =
    !literal && !pattern && format.encoding === 'utf-8' && isAscii(bytes) && !bytes.includes(0)
  const plain = isPlain ? bytes.toString('latin1') : undefined
  const lines: Line[] = []
  let { line, afterReturn } = place
  let start = 0
  let chars = 0

  const textTo = (end: number): string => {
    if (plain) return plain.slice(start, end)
    const text = decode(bytes.subarray(start, end))
    return place.offset + start === 0 ? text.replace(/^\uFEFF+/, '') : text
  }
  const lookAt = (end: number, mayBeCut: boolean): Line | 'malformed' | undefined => {
    if (!mayMatter) return undefined
    const text = textTo(end)
    if (!plain && isMalformed(bytes.subarray(start, end), text, format, mayBeCut))
      return 'malformed'
    if (literal?.test(text) === false || pattern?.test(text) === false) return undefined
    return { number: line, offset: place.offset + start, text }
  }
  const stop = (why: Partial<Split> = {}): Split => ({
    lines,
    place: { offset: place.offset + start, line, afterReturn },
    isFull: false,
    ...why,
  })

  while (start < bytes.length) {
    const ending = endings.next(start)
    if (afterReturn && ending === start && !endings.isReturn(ending)) {
      start += endings.unitBytes
      afterReturn = false
      continue
    }
    if (lines.length >= room.lines || chars >= room.chars) return stop({ isFull: true })
    const isLong = !keepsWhole && Math.min(ending, bytes.length) - start > longestLineBytes
    const isEnded = !isLong && ending < bytes.length
    if (!isLong && !isEnded && !isLast) break
    // The filter sees a little of the next piece too, so that it misses no match on the border.
    const seen = isLong ? start + longestLineBytes : Math.min(ending, bytes.length)
    let found = lookAt(seen, !isEnded)
    if (found === 'malformed') return stop({ isMalformed: true })
    if (isLong) {
      const end = pieceEnd(start, textTo)
      found &&= { ...found, text: textTo(end), continues: true }
      start = end
    } else if (isEnded) {
      start = ending + endings.unitBytes
      line++
    } else return stop(found && { unfinished: found })
    afterReturn = isEnded && endings.isReturn(ending)
    if (found) lines.push(found)
    chars += found?.text.length ?? 0
  }
  return stop()
}

function expressionsOf({ contains, pattern, ignoreCase }: LineFilter): (RegExp | undefined)[] {
  const escaped = contains?.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
  return [escaped, pattern].map(source =>
    source ? new RegExp(source, ignoreCase ? 'i' : '') : undefined,
  )
}

/** A character has at most four bytes, and one that is cut decodes as U+FFFD. */
function pieceEnd(start: number, textTo: (end: number) => string): number {
  const end = start + pieceBytes
  return [end, end - 1, end - 2, end - 3].find(at => !textTo(at).endsWith('\uFFFD')) ?? end
}
