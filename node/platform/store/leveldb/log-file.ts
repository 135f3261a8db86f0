// The format of write-ahead logs and manifests (LevelDB's doc/log_format.md).
import { Malformed, maskedCrc } from './coding.ts'

const blockBytes = 32_768
const headerBytes = 7
const sectorBytes = 512
const [full, first, middle, last] = [1, 2, 3, 4]

/**
 * The whole records of a log. LevelDB skips what it cannot read, and goes on. Here only the last
 * record may be unreadable, and only in the ways that a crash leaves it.
 */
export function readLog(file: Buffer): Buffer[] {
  const records: Buffer[] = []
  let fragments: Buffer[] = []
  for (let at = 0; at + headerBytes <= file.length; ) {
    const length = file.readUInt16LE(at + 4)
    const type = file[at + 6]
    const isInOrder = startsRecord(type) === (fragments.length === 0)
    if (!isIntact(file, at, length) || !isInOrder) {
      if (isTorn(file, at)) break
      throw new Malformed(`fails its checksum at byte ${at}`)
    }
    fragments.push(file.subarray(at + headerBytes, at + headerBytes + length))
    if (type === full || type === last) {
      records.push(Buffer.concat(fragments))
      fragments = []
    }
    at = nextAfter(at, length)
  }
  return records
}

const startsRecord = (type: number | undefined): boolean => type === full || type === first
const endOfBlock = (at: number): number => at - (at % blockBytes) + blockBytes

function nextAfter(at: number, length: number): number {
  const end = at + headerBytes + length
  return endOfBlock(at) - end < headerBytes ? endOfBlock(at) : end
}

function isIntact(file: Buffer, at: number, length: number): boolean {
  const end = at + headerBytes + length
  if (end > Math.min(file.length, endOfBlock(at))) return false
  return maskedCrc(file.subarray(at + 6, end)) === file.readUInt32LE(at)
}

/** A kill cuts the last record short. A power cut may also leave sectors of it zero. */
function isTorn(file: Buffer, at: number): boolean {
  const length = file.readUInt16LE(at + 4)
  const end = at + headerBytes + length
  if (end > endOfBlock(at) || isLengthChanged(file, at, length)) return false
  if (end > file.length) return [full, first, middle, last].includes(file[at + 6] ?? 0)
  return hasZeroSector(file, at, end) && !hasLaterRecord(file, at, length)
}

/** A length that has grown past the end of the file would pass for a record cut short. */
function isLengthChanged(file: Buffer, at: number, length: number): boolean {
  for (let byte = 1; byte < 256; byte++)
    if (isIntact(file, at, length ^ byte) || isIntact(file, at, length ^ (byte << 8))) return true
  return false
}

function hasZeroSector(file: Buffer, from: number, to: number): boolean {
  for (let sector = from - (from % sectorBytes); sector < to; sector += sectorBytes) {
    if (file.subarray(Math.max(sector, from), sector + sectorBytes).every(byte => byte === 0))
      return true
  }
  return false
}

/** Each write is synced before the next begins, so a later one shows that this one was whole. */
function hasLaterRecord(file: Buffer, torn: number, tornLength: number): boolean {
  for (let at = nextAfter(torn, tornLength); at + headerBytes <= file.length; at++) {
    if (startsRecord(file[at + 6]) && isIntact(file, at, file.readUInt16LE(at + 4))) return true
  }
  return false
}
