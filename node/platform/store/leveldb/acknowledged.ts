// A log that has lost its end looks like one that a crash tore. This file tells the two apart.
import { closeSync, fdatasyncSync, openSync, writeSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { crc32 } from 'node:zlib'
import { renameDurably } from '../../disk-files.ts'
import { Malformed } from './coding.ts'

export const acknowledgedName = 'ACKNOWLEDGED'

/** Both are sequence numbers of LevelDB's. */
export interface Acknowledged {
  /** Where the numbers stood when the store was opened. A write that failed may have used some. */
  openedAt: number
  /** The end of the last batch that is known to be on disk. */
  upTo: number
}

function encode({ openedAt, upTo }: Acknowledged): Buffer {
  const bytes = Buffer.allocUnsafe(16)
  bytes.writeUIntLE(openedAt, 0, 6)
  bytes.writeUIntLE(upTo, 6, 6)
  bytes.writeUInt32LE(crc32(bytes.subarray(0, 12)), 12)
  return bytes
}

export function parseAcknowledged(bytes: Buffer): Acknowledged {
  if (bytes.length !== 16 || bytes.readUInt32LE(12) !== crc32(bytes.subarray(0, 12)))
    throw new Malformed('fails its checksum')
  return { openedAt: bytes.readUIntLE(0, 6), upTo: bytes.readUIntLE(6, 6) }
}

/**
 * Written after each batch, within one sector and with no sync of its own. So a power cut may
 * leave it behind the log, but never ahead.
 */
export class AcknowledgedFile {
  private sequence: number

  private constructor(
    private readonly fd: number,
    private readonly openedAt: number,
  ) {
    this.sequence = openedAt
  }

  static async open(folder: string, start: Acknowledged): Promise<AcknowledgedFile> {
    const path = join(folder, acknowledgedName)
    await writeFile(`${path}.new`, encode(start))
    await renameDurably(`${path}.new`, path)
    return new AcknowledgedFile(openSync(path, 'r+'), start.openedAt)
  }

  /** A batch of this many puts and deletes is on disk. */
  advance(count: number): void {
    this.sequence += count
    const bytes = encode({ openedAt: this.openedAt, upTo: this.sequence })
    writeSync(this.fd, bytes, 0, bytes.length, 0)
  }

  close(): void {
    try {
      fdatasyncSync(this.fd)
    } catch {
      // A disk that has failed leaves the file behind the log, which is allowed.
    }
    closeSync(this.fd)
  }
}
