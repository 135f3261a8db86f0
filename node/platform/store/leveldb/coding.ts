// The encodings that all of LevelDB's files share (its util/coding.h and util/crc32c.h).
import crc32c from 'crc-32/crc32c.js'

/** A file's bytes are not what LevelDB wrote. The message goes on from the file's name. */
export class Malformed extends Error {}

/** As LevelDB stores it: rotated and offset. */
export function maskedCrc(bytes: Uint8Array): number {
  const crc = crc32c.buf(bytes)
  return (((crc >>> 15) | (crc << 17)) + 0xa282ead8) >>> 0
}

export class Cursor {
  private at = 0

  constructor(private readonly buffer: Buffer) {}

  get isAtEnd(): boolean {
    return this.at === this.buffer.length
  }

  varint(): number {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.buffer[this.at++]
      if (byte === undefined) throw new Malformed('has an entry that is cut short')
      value += (byte & 127) * scale
      if (byte < 128) return value
    }
  }

  /** Without a length, the bytes are preceded by theirs. */
  bytes(length = this.varint()): Buffer {
    this.at += length
    if (this.at > this.buffer.length) throw new Malformed('has an entry that is cut short')
    return this.buffer.subarray(this.at - length, this.at)
  }
}
