// A stored value is a mark, the CRC-32 of its key and record, and the record.
import { crc32 } from 'node:zlib'

/** MessagePack never uses this byte, so no record of an earlier release starts with it. */
const mark = 0xc1
const headerBytes = 5

/** Its value has no checksum: every release must be able to read it, to know when to keep out. */
export const formatKey = 'format/store'
export const firstFormatWithChecksums = 3

export function hasChecksum(stored: Uint8Array): boolean {
  return stored[0] === mark
}

export function addChecksum(key: string, record: Uint8Array): Uint8Array {
  if (key === formatKey) return record
  const stored = Buffer.allocUnsafe(headerBytes + record.length)
  stored[0] = mark
  stored.writeUInt32LE(crc32(record, crc32(key)), 1)
  stored.set(record, headerBytes)
  return stored
}

/** Undefined if the key or the record has changed. */
export function checkedRecord(key: string, stored: Buffer): Uint8Array | undefined {
  if (key === formatKey) return stored
  if (stored.length < headerBytes || !hasChecksum(stored)) return undefined
  const record = stored.subarray(headerBytes)
  return stored.readUInt32LE(1) === crc32(record, crc32(key)) ? record : undefined
}
