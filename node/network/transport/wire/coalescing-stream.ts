import type { MessageStream } from '@libp2p/interface'
import type { SendResult } from '@libp2p/utils'
import { KiB } from '../../../limits.ts'
import type { Cancel, Clock } from '../../../platform/clock.ts'
import { type Chunk, StreamLayer } from './stream-layer.ts'

/** From this size on, waiting for more saves nothing. */
const largeBytes = 16 * KiB
/** Yamux lets a stream send 256 KiB ahead, so a sender does not miss this much of its window. */
const unacknowledgedBytes = 32 * KiB
const acknowledgeMs = 40

/**
 * Lies between yamux and Noise, which would encrypt and send each frame by itself. The small writes
 * of one tick leave together. What is written in the very act of receiving, such as yamux's window
 * update for each frame, waits a little for other data to travel with, like TCP's delayed ACK.
 */
export class CoalescingStream extends StreamLayer {
  private pending: Uint8Array[] = []
  private pendingBytes = 0
  private receivedBytes = 0
  private isReceiving = false
  private isFlushDue = false
  private cancelDelay: Cancel | undefined

  constructor(
    secured: MessageStream,
    private readonly clock: Clock,
  ) {
    super(secured)
    this.addEventListener('close', () => this.cancelDelay?.())
  }

  sendData(chunk: Chunk): SendResult {
    const sentBytes = chunk.byteLength
    if (sentBytes >= largeBytes) {
      this.flush()
      return { sentBytes, canSendMore: this.inner.send(chunk) }
    }
    this.pending.push(chunk.subarray())
    this.pendingBytes += sentBytes
    if (this.pendingBytes >= largeBytes) this.flush()
    else if (this.isReceiving && this.receivedBytes < unacknowledgedBytes) this.flushLater()
    else this.flushSoon()
    return { sentBytes, canSendMore: !this.inner.writableNeedsDrain }
  }

  protected receive(chunk: Chunk): void {
    this.receivedBytes += chunk.byteLength
    this.isReceiving = true
    this.onData(chunk)
    this.isReceiving = false
  }

  private flushSoon(): void {
    if (this.isFlushDue) return
    this.isFlushDue = true
    process.nextTick(() => {
      this.isFlushDue = false
      this.flush()
    })
  }

  private flushLater(): void {
    this.cancelDelay ??= this.clock.after(acknowledgeMs, () => {
      this.cancelDelay = undefined
      this.flush()
    })
  }

  private flush(): void {
    const { pending, pendingBytes } = this
    this.pending = []
    this.pendingBytes = 0
    this.receivedBytes = 0
    if (pendingBytes === 0 || this.inner.status !== 'open') return
    try {
      this.inner.send(Buffer.concat(pending, pendingBytes))
    } catch (error) {
      this.abort(error as Error)
    }
  }
}
