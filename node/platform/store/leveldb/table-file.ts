// The format of tables (LevelDB's doc/table_format.md). Each block has a checksum, which the
// Node binding gives no way to have checked.
import { fstatSync, readSync } from 'node:fs'
import snappy from 'snappyjs'
import { KiB } from '../../../limits.ts'
import { Cursor, Malformed, maskedCrc } from './coding.ts'

const footerBytes = 48
const magic = 0xdb4775248b80fb57n
/** A byte that says whether the block is compressed, and the checksum. */
const trailerBytes = 5

/** Reused, since a start reads every table, and the allocator would keep much of that memory. */
const window = Buffer.allocUnsafeSlow(256 * KiB)

interface Handle {
  offset: number
  size: number
}

const handleAt = (cursor: Cursor): Handle => ({ offset: cursor.varint(), size: cursor.varint() })

/** Throws `Malformed` unless the records, the index and the filter are all as they were written. */
export function checkTable(fd: number, sizeBytes: number): void {
  const { size } = fstatSync(fd)
  if (size !== sizeBytes) throw new Malformed(`has ${size} bytes instead of ${sizeBytes}`)
  let held = { from: 0, bytes: window.subarray(0, 0) }
  const read = (from: number, length: number): Buffer => {
    if (!(from + length <= size)) throw new Malformed('has a broken footer')
    if (from < held.from || from + length > held.from + held.bytes.length) {
      const buffer = length > window.length ? Buffer.allocUnsafe(length) : window
      held = { from, bytes: buffer.subarray(0, readSync(fd, buffer, 0, buffer.length, from)) }
      if (held.bytes.length < length) throw new Malformed('is cut short')
    }
    return held.bytes.subarray(from - held.from, from - held.from + length)
  }
  const checkedBlock = ({ offset, size }: Handle): Buffer => {
    const bytes = read(offset, size + trailerBytes)
    const block = bytes.subarray(0, size + 1)
    if (maskedCrc(block) === bytes.readUInt32LE(size + 1)) return block
    throw new Malformed(`fails its checksum at byte ${offset}`)
  }

  const footer = read(size - footerBytes, footerBytes)
  if (footer.readBigUInt64LE(footerBytes - 8) !== magic) throw new Malformed('has a broken footer')
  const cursor = new Cursor(footer)
  // The first index lists the filter, and the second the blocks of records.
  for (const index of [handleAt(cursor), handleAt(cursor)])
    for (const handle of handlesIn(checkedBlock(index))) checkedBlock(handle)
}

function handlesIn(stored: Buffer): Handle[] {
  const bytes = stored.subarray(0, -1)
  const block = stored.at(-1) === 0 ? bytes : snappy.uncompress(bytes)
  const restartPoints = block.readUInt32LE(block.length - 4)
  const entries = new Cursor(block.subarray(0, block.length - 4 * (restartPoints + 1)))
  const handles: Handle[] = []
  while (!entries.isAtEnd) {
    const [, keyBytes, valueBytes] = [entries.varint(), entries.varint(), entries.varint()]
    entries.bytes(keyBytes)
    handles.push(handleAt(new Cursor(entries.bytes(valueBytes))))
  }
  return handles
}
