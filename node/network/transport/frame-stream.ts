import { AreError } from '../../errors.ts'
import { networkLimits } from '../../limits.ts'

/** What holding a frame costs beside its bytes. */
const overheadBytes = 256

/** A frame in the pieces in which it came. Joining them would copy every byte once more. */
export type Pieces = Uint8Array[]

export function lengthOf(pieces: Pieces): number {
  return pieces.reduce((sum, piece) => sum + piece.length, 0)
}

/**
 * One end of an application's own stream. It has no flow control: the protocol on it must keep what
 * the other end has not read within `networkLimits.unreadBytes`, or the stream ends.
 */
export class FrameStream {
  private readonly ending = new AbortController()
  /** Aborts when either end has closed, or the link is gone. Frames that came before can still be read. */
  readonly ended = this.ending.signal
  private readonly unread: Pieces[] = []
  private unreadBytes = 0
  private wake: (() => void) | undefined

  /** `peerName` is for the error that a read gets after the end. */
  constructor(
    private readonly peerName: string,
    private readonly wire: { write(frame: Uint8Array): void; close(): void },
  ) {}

  /** Two ends in one process. */
  static pair(peerName: string): [FrameStream, FrameStream] {
    const to = (other: () => FrameStream): FrameStream =>
      new FrameStream(peerName, {
        write: frame => other().deliver([frame]),
        close: () => other().close(),
      })
    const ends: [FrameStream, FrameStream] = [to(() => ends[1]), to(() => ends[0])]
    return ends
  }

  /** The frame must not change until the other end has answered it. After the end it is dropped. */
  send(frame: Uint8Array): void {
    if (!this.ended.aborted) this.wire.write(frame)
  }

  /** For one reader at a time. Throws `unreachable` after the last frame. */
  async receive(): Promise<Pieces> {
    for (;;) {
      const frame = this.unread.shift()
      if (frame) {
        this.unreadBytes -= lengthOf(frame) + overheadBytes
        return frame
      }
      this.ended.throwIfAborted()
      await new Promise<void>(resolve => {
        this.wake = resolve
      })
    }
  }

  /** What has been sent still arrives. */
  close(): void {
    if (this.ended.aborted) return
    this.ending.abort(new AreError('unreachable', `The connection with ${this.peerName} broke.`))
    this.wake?.()
    this.wire.close()
  }

  /** For the wire. */
  deliver(frame: Pieces): void {
    if (this.ended.aborted) return
    this.unread.push(frame)
    this.unreadBytes += lengthOf(frame) + overheadBytes
    if (this.unreadBytes > networkLimits.unreadBytes) this.close()
    this.wake?.()
  }
}
