import type { Connection, Stream } from '@libp2p/interface'
import type { PublicKey } from '../../../crypto/keys.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import { networkLimits } from '../../limits.ts'
import type { Cancel, Clock } from '../../platform/clock.ts'
import {
  Control,
  type ControlFrame,
  helloProtocol,
  type StreamName,
  streamNames,
  streamProtocols,
} from './control.ts'
import { frameDecoder, writeFrame } from './framing.ts'
import type { Refusal } from './link-failure.ts'
import type { LinkLifetimeFrame } from './link-lifetime.ts'
import type { Channel } from './network.ts'

export interface SessionListener {
  frame(channel: Channel, bytes: Uint8Array): void
  /** Hands over the stream that gossip runs on. */
  gossip(stream: Stream): void
  news(bytes: Uint8Array): void
  heartbeat(remoteNow: number): void
  lifetime(frame: LinkLifetimeFrame): void
}

/**
 * One connection with its four streams. It ends as a whole: when any stream breaks, when it has
 * not become a link in time, or when the other side falls silent.
 */
export class Session {
  private readonly ending = Promise.withResolvers<unknown>()
  /** Resolves with the cause. As a promise, it never calls back into whoever is sending. */
  readonly ended = this.ending.promise
  isOver = false
  private control: Control | undefined
  private readonly streams = new Map<StreamName, Stream>()
  private channelsArrived: (() => void) | undefined
  private cancelTimer: Cancel
  private silentBeats = 0

  constructor(
    readonly peer: PublicKey,
    readonly connection: Connection,
    private readonly clock: Clock,
  ) {
    this.cancelTimer = clock.after(networkLimits.handshakeMs, () =>
      this.end(new Error('The handshake took too long.')),
    )
    connection.addEventListener('close', () => this.end(new Error('The connection closed.')))
  }

  async openControl(): Promise<Control> {
    return this.acceptControl(await this.connection.newStream(helloProtocol))
  }

  acceptControl(stream: Stream): Control {
    if (this.control) throw new Rejection('A second hello came on one connection.')
    this.control = new Control(stream)
    return this.control
  }

  async openChannels(): Promise<void> {
    const open = async (channel: StreamName): Promise<void> => {
      this.streams.set(channel, await this.connection.newStream(streamProtocols[channel]))
    }
    await Promise.all(streamNames.map(open))
  }

  /** Until this is called, opening a channel ends the session. */
  awaitChannels(): Promise<void> {
    return new Promise((resolve, reject) => {
      this.channelsArrived = resolve
      void this.ended.then(reject)
    })
  }

  acceptChannel(channel: StreamName, stream: Stream): void {
    if (!this.channelsArrived || this.streams.has(channel)) {
      this.end(new Rejection(`The ${channel} channel was opened without permission.`))
      return
    }
    this.streams.set(channel, stream)
    if (this.streams.size === streamNames.length) this.channelsArrived()
  }

  /** Starts to deliver frames, never before this call has returned. */
  serve(control: Control, listener: SessionListener): void {
    this.cancelTimer()
    this.beatLater()
    for (const [name, stream] of this.streams) {
      if (name === 'gossip') listener.gossip(stream)
      else this.readChannel(name, stream, listener)
      this.endWith(name, stream)
    }
    this.readControl(control, listener).catch(error => this.end(error))
  }

  send(channel: Channel, frame: Uint8Array): void {
    this.guarded(() => {
      const stream = this.streams.get(channel)
      if (!stream || frame.length > networkLimits.frameBytes) {
        throw new Rejection(`This peer cannot send a ${channel} frame of ${frame.length} bytes.`)
      }
      writeFrame(stream, frame)
    })
  }

  tell(frame: ControlFrame): void {
    this.guarded(() => this.control?.send(frame))
  }

  /** Sends a last frame. Hanging up at once could reset the connection before it is read. */
  sendLast(frame: ControlFrame): void {
    if (this.isOver) return
    this.cancelTimer()
    this.cancelTimer = this.clock.after(networkLimits.lingerMs, () => this.close())
    this.tell(frame)
  }

  refuse({ reason, message, evidence }: Refusal): void {
    for (const news of evidence) this.tell({ kind: 'news', news })
    this.sendLast({ kind: 'refused', reason, message })
  }

  /** Ends the session, and lets what has been sent drain. */
  close(): void {
    if (this.settle(new Error('This peer closed the connection.'))) {
      this.connection.close().catch(error => this.connection.abort(error))
    }
  }

  end(cause: unknown): void {
    if (this.settle(cause)) this.connection.abort(new Error('The session ended', { cause }))
  }

  private settle(cause: unknown): boolean {
    if (this.isOver) return false
    this.isOver = true
    this.cancelTimer()
    this.ending.resolve(cause)
    return true
  }

  private guarded(work: () => void): void {
    if (this.isOver) return
    try {
      work()
    } catch (error) {
      this.end(error)
    }
  }

  private readChannel(channel: Channel, stream: Stream, listener: SessionListener): void {
    const decoder = frameDecoder()
    stream.addEventListener('message', ({ data }) =>
      this.guarded(() => {
        this.silentBeats = 0
        for (const frame of decoder.decode(data)) {
          if (!this.isOver) listener.frame(channel, frame.subarray())
        }
      }),
    )
  }

  private endWith(name: StreamName, stream: Stream): void {
    // A refusal that came just before is read first, and says more.
    const broken = (): void =>
      this.clock.soon(() => this.end(new Error(`The ${name} stream closed.`)))
    stream.addEventListener('remoteCloseWrite', broken)
    stream.addEventListener('close', broken)
    if (stream.remoteWriteStatus !== 'writable') broken()
  }

  private async readControl(control: Control, listener: SessionListener): Promise<void> {
    for (;;) {
      const frame = await control.read('heartbeat', 'news', 'keep', 'retire', 'stay', 'retired')
      if (this.isOver) return
      this.silentBeats = 0
      if (frame.kind === 'news') listener.news(frame.news)
      else if (frame.kind === 'heartbeat') listener.heartbeat(frame.now)
      else listener.lifetime(frame)
    }
  }

  /** Silence is counted in beats, so a pause of this process is not blamed on the other side. */
  private beatLater(): void {
    this.cancelTimer = this.clock.after(networkLimits.heartbeatMs, () => {
      if (++this.silentBeats > networkLimits.missedHeartbeats) {
        this.end(new Error('The peer fell silent.'))
        return
      }
      this.beatLater()
      this.tell({ kind: 'heartbeat', now: this.clock.now() })
    })
  }
}
