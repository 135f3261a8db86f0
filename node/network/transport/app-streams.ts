import type { Libp2p, Stream } from '@libp2p/interface'
import type { PublicKey } from '../../../crypto/keys.ts'
import { AreError } from '../../errors.ts'
import { networkLimits } from '../../limits.ts'
import type { Clock } from '../../platform/clock.ts'
import { appProtocolPrefix } from './control.ts'
import { FrameStream } from './frame-stream.ts'
import { FrameWriter } from './frame-writer.ts'
import { frameDecoder } from './framing.ts'
import type { Links } from './links.ts'
import { keyOfPeerId } from './peer-id.ts'

interface Parts {
  libp2p: Libp2p
  links: Pick<Links, 'get'>
  clock: Clock
  self: PublicKey
  nameOf(peer: PublicKey): string
}

type Handler = (stream: FrameStream, from: PublicKey) => void

/** libp2p streams for bulk data, which would hold up the calls and moves on a link's channels. */
export class AppStreams {
  private readonly handlers = new Map<string, Handler>()

  constructor(private readonly parts: Parts) {}

  /** Only members reach the handler, since `Links` permits streams to no one else. */
  async serve(protocol: string, handle: Handler): Promise<void> {
    this.handlers.set(protocol, handle)
    await this.parts.libp2p.handle(
      appProtocolPrefix + protocol,
      (stream, { remotePeer }) => {
        const from = keyOfPeerId(remotePeer) as PublicKey
        handle(this.framed(stream, from), from)
      },
      {
        maxInboundStreams: networkLimits.appStreamsPerLink,
        maxOutboundStreams: networkLimits.appStreamsPerLink,
      },
    )
  }

  /** The peer may be this one. A member that is on standby needs a call first, which opens the link. */
  async open(peer: PublicKey, protocol: string): Promise<FrameStream> {
    const { self, links, nameOf } = this.parts
    if (peer === self) {
      const [near, far] = FrameStream.pair(nameOf(self))
      this.handlers.get(protocol)?.(far, self)
      return near
    }
    const connection = links.get(peer)?.session.connection
    const stream = await connection?.newStream(appProtocolPrefix + protocol).catch(() => undefined)
    if (stream) return this.framed(stream, peer)
    throw new AreError('unreachable', `No stream to ${nameOf(peer)} could be opened.`)
  }

  private framed(stream: Stream, peer: PublicKey): FrameStream {
    const { clock, nameOf } = this.parts
    const fail = (error: unknown): void => stream.abort(error as Error)
    const writer = new FrameWriter(stream, clock, fail)
    const guarded = (work: () => void): void => {
      try {
        work()
      } catch (error) {
        fail(error)
      }
    }
    const frames = new FrameStream(nameOf(peer), {
      write: frame => guarded(() => writer.write(frame)),
      close: () =>
        guarded(() => {
          writer.flush()
          stream.close({ signal: AbortSignal.timeout(networkLimits.negotiationMs) }).catch(fail)
        }),
    })
    const decoder = frameDecoder()
    stream.addEventListener('message', ({ data }) =>
      guarded(() => {
        for (const frame of decoder.decode(data)) frames.deliver([...frame])
      }),
    )
    // What libp2p holds from before the listener is delivered first.
    const end = (): void => clock.soon(() => frames.close())
    stream.addEventListener('remoteCloseWrite', end)
    stream.addEventListener('close', end)
    if (stream.remoteWriteStatus !== 'writable') end()
    return frames
  }
}
