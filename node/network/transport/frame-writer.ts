import type { Stream } from '@libp2p/interface'
import { KiB } from '../../limits.ts'
import type { Clock } from '../../platform/clock.ts'
import { prefixOf, requireRoom } from './framing.ts'

/** With yamux's header and Noise's tag, it fills one packet of Noise. */
const pieceBytes = 64 * KiB - 64
const smallBytes = 16 * KiB

/**
 * Feeds a channel's frames to its stream a piece at a time. Yamux would send all that waits as one
 * frame of up to 16 MiB, and on a slow line the other streams would wait minutes behind it.
 */
export class FrameWriter {
  private queue: Uint8Array[] = []
  private queuedBytes = 0
  private isWriting = false

  constructor(
    private readonly stream: Stream,
    clock: Clock,
    private readonly failed: (error: unknown) => void,
  ) {
    // All streams hear of a drain at once. Waiting lets the others write first.
    stream.addEventListener('drain', () => this.isWriting && clock.soon(() => this.writePieces()))
  }

  write(frame: Uint8Array): void {
    requireRoom(this.queuedBytes, frame)
    for (const part of [prefixOf(frame), frame]) {
      this.queue.push(part)
      this.queuedBytes += part.length
    }
    if (this.isWriting) return
    this.isWriting = true
    // The first byte of a large burst goes ahead, so that the receiver knows of the backlog at once.
    process.nextTick(() => this.writePieces(this.queuedBytes > smallBytes ? 1 : pieceBytes))
  }

  /** Hands the stream all that waits, before it is closed. */
  flush(): void {
    if (this.queuedBytes > 0) this.stream.send(this.take(this.queuedBytes))
  }

  private writePieces(firstBytes = pieceBytes): void {
    const { stream } = this
    try {
      for (let size = firstBytes; this.queuedBytes > 0; size = pieceBytes) {
        if (stream.writableNeedsDrain) return
        stream.send(this.take(size))
      }
      this.isWriting = false
    } catch (error) {
      this.failed(error)
    }
  }

  private take(mostBytes: number): Uint8Array {
    const size = Math.min(mostBytes, this.queuedBytes)
    let count = 0
    let bytes = 0
    while (bytes < size) bytes += (this.queue[count++] as Uint8Array).length
    const parts = this.queue.splice(0, count)
    const last = parts.at(-1) as Uint8Array
    if (bytes > size) this.queue.unshift(last.subarray(size - bytes))
    this.queuedBytes -= size
    return count === 1 ? last.subarray(0, size) : Buffer.concat(parts, size)
  }
}
