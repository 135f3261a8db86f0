import { finished } from 'node:stream/promises'
import { createGunzip } from 'node:zlib'
import { LRUCache } from 'lru-cache'
import { messageOf } from '../../../errors.ts'
import { KiB, MiB } from '../../../limits.ts'
import { FileError } from '../file-error.ts'
import { fileLimits } from '../limits.ts'
import { type Opened, readRange } from './confinement.ts'

/** Deflate unpacks to at most about 1,000 times its size, so one step adds at most 8 MiB. */
const stepBytes = 8 * KiB
const headBytes = 3

/** Reads forward through what a gzip file unpacks to. It keeps no handle, so it can outlast a call. */
export class GzipReader {
  /** The first bytes of the content, once anything has been read. */
  head: Buffer = Buffer.alloc(0)
  /** Where `chunks` begin in the content. */
  position = 0
  private readonly gunzip = createGunzip({ chunkSize: 64 * KiB })
  private chunks: Buffer[] = []
  private unpackedBytes = 0
  private packedBytes = 0
  private isAtEnd = false
  /** Wakes the step that is under way. zlib does not call back a write that fails. */
  private wake: (() => void) | undefined

  constructor(readonly version: string) {
    this.gunzip.on('data', (chunk: Buffer) => {
      if (this.head.length < headBytes)
        this.head = Buffer.concat([this.head, chunk.subarray(0, headBytes)])
      this.chunks.push(chunk)
      this.unpackedBytes += chunk.length
    })
    const end = (): void => {
      this.isAtEnd = true
      this.wake?.()
    }
    finished(this.gunzip, { writable: false }).then(end, end)
  }

  /** Drops what lies before `offset`. False if it has not got there by `deadline`. */
  async seek(file: Opened, name: string, offset: number, deadline: number): Promise<boolean> {
    while (this.unpackedBytes < Math.max(offset, headBytes) && !this.isAtEnd) {
      this.dropBefore(offset)
      if (performance.now() > deadline) return false
      await this.step(file, name)
    }
    return true
  }

  /** Fewer bytes than `length` only at the end. `offset` must never go back. */
  async read(file: Opened, name: string, offset: number, length: number): Promise<Buffer> {
    while (this.unpackedBytes < offset + length && !this.isAtEnd) await this.step(file, name)
    this.dropBefore(offset)
    return Buffer.concat(this.chunks, Math.min(length, this.unpackedBytes - this.position))
  }

  close(): void {
    this.gunzip.destroy()
  }

  private dropBefore(offset: number): void {
    for (let first = this.chunks[0]; first && this.position < offset; first = this.chunks[0]) {
      const dropped = Math.min(first.length, offset - this.position)
      this.position += dropped
      if (dropped < first.length) this.chunks[0] = first.subarray(dropped)
      else this.chunks.shift()
    }
  }

  private async step(file: Opened, name: string): Promise<void> {
    const { unpackedBytes, unpackRatio } = fileLimits
    if (this.unpackedBytes > Math.max(unpackedBytes, unpackRatio * this.packedBytes)) {
      const message = `${name} unpacks to over ${unpackedBytes / MiB} MiB, and to over ${unpackRatio} times its size. Share it unpacked, if it really is text.`
      throw new FileError('EFBIG', message)
    }
    const packed = await readRange(file, this.packedBytes, stepBytes)
    this.packedBytes += packed.length
    await new Promise<void>(resolve => {
      this.wake = resolve
      if (this.isAtEnd) resolve()
      else if (packed.length > 0) this.gunzip.write(packed, () => resolve())
      else this.gunzip.end()
    })
    const { errored } = this.gunzip
    if (!errored) return
    const message = `${name} is a gzip file that is damaged or incomplete (${messageOf(errored)}). If it is still being written, try again later.`
    throw new FileError('EIO', message)
  }
}

/** gzip can only be read from its start, so the readers of recent pages wait here for the next. */
export class GzipReaders {
  private readonly idle = new LRUCache<GzipReader, true>({
    max: fileLimits.gzipReaders,
    ttl: fileLimits.gzipIdleMs,
    ttlAutopurge: true,
    dispose: (_, reader, reason) => reason !== 'delete' && reader.close(),
  })

  /** Lends `work` the reader that is nearest before `offset`. */
  async use<T>(file: Opened, offset: number, work: (reader: GzipReader) => Promise<T>): Promise<T> {
    const { dev, ino, size, mtimeNs, ctimeNs } = file.stats
    const version = [dev, ino, size, mtimeNs, ctimeNs].join()
    const [reader = new GzipReader(version)] = [...this.idle.keys()]
      .filter(other => other.version === version && other.position <= offset)
      .sort((one, other) => other.position - one.position)
    this.idle.delete(reader)
    try {
      const result = await work(reader)
      this.idle.set(reader, true)
      return result
    } catch (error) {
      reader.close()
      throw error
    }
  }
}
