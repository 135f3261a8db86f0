import type { MessageStream } from '@libp2p/interface'
import type { SendResult } from '@libp2p/utils'
import { networkLimits } from '../../../limits.ts'
import type { Cancel, Clock } from '../../../platform/clock.ts'
import { type Chunk, StreamLayer } from './stream-layer.ts'

export class Silence extends Error {
  constructor() {
    super('The peer fell silent.')
  }
}

/**
 * Lies under Noise, and aborts a connection on which no byte arrives. Noise and yamux deliver only
 * whole packets and frames, and libp2p's pings queue behind data, so above them a slow line looks
 * dead.
 */
export class WatchedSocket extends StreamLayer {
  private silentBeats = 0
  private cancelCheck: Cancel | undefined

  constructor(
    socket: MessageStream,
    private readonly clock: Clock,
  ) {
    super(socket)
    this.checkLater()
    this.addEventListener('close', () => this.cancelCheck?.())
  }

  /** TCP would make a system call and a packet of each part: the length, the text and the tag. */
  sendData(chunk: Chunk): SendResult {
    return { sentBytes: chunk.byteLength, canSendMore: this.inner.send(chunk.subarray()) }
  }

  protected receive(chunk: Chunk): void {
    this.silentBeats = 0
    this.onData(chunk)
  }

  /** Silence is counted in beats, so a pause of this process is not blamed on the other side. */
  private checkLater(): void {
    this.cancelCheck = this.clock.after(networkLimits.heartbeatMs, () => {
      if (++this.silentBeats > networkLimits.missedHeartbeats) this.abort(new Silence())
      else if (this.inner.status === 'open') this.checkLater()
    })
  }
}
