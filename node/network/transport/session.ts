import type { Connection, Stream } from '@libp2p/interface'
import type { PublicKey } from '../../../crypto/keys.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import { networkLimits } from '../../limits.ts'
import type { Cancel, Clock } from '../../platform/clock.ts'
import { Backlog } from './backlog.ts'
import {
  Control,
  type ControlFrame,
  channelProtocols,
  channels,
  helloProtocol,
  type LinkLifetimeFrame,
} from './control.ts'
import { FrameWriter } from './frame-writer.ts'
import { frameDecoder, prefixBytes } from './framing.ts'
import type { Refusal } from './link-failure.ts'
import type { Channel } from './network.ts'
import type { TwinFrame } from './twins.ts'
import { Silence } from './wire/watched-socket.ts'

export interface SessionListener {
  frame(channel: Channel, bytes: Uint8Array): void
  news(bytes: Uint8Array): void
  heartbeat(remoteNow: number): void
  lifetime(frame: LinkLifetimeFrame): void
  twin(frame: TwinFrame): void
}

/**
 * One connection with its control stream and channels. It ends as a whole: when any of them
 * breaks, when it has not become a link in time, or when the other side falls silent.
 */
export class Session {
  private readonly ending = Promise.withResolvers<unknown>()
  /** Resolves with the cause. As a promise, it never calls back into whoever is sending. */
  readonly ended = this.ending.promise
  isOver = false
  /** Its last frame has been sent. */
  isEnding = false
  readonly backlog = new Backlog(totalBytes => this.tell({ kind: 'received', totalBytes }))
  private readonly serving = Promise.withResolvers<boolean>()
  /** Resolves with whether it became a link. */
  readonly linked = this.serving.promise
  private control: Control | undefined
  private readonly streams = new Map<Channel, Stream>()
  private readonly writers = new Map<Channel, FrameWriter>()
  private channelsArrived: (() => void) | undefined
  private cancelTimer: Cancel

  constructor(
    readonly peer: PublicKey,
    readonly connection: Connection,
    private readonly clock: Clock,
  ) {
    this.cancelTimer = clock.after(networkLimits.handshakeMs, () =>
      this.end(new Error('The handshake took too long.')),
    )
    connection.addEventListener('close', ({ error }) =>
      this.end(error instanceof Silence ? error : new Error('The connection closed.')),
    )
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
    const open = async (channel: Channel): Promise<void> => {
      this.streams.set(channel, await this.connection.newStream(channelProtocols[channel]))
    }
    await Promise.all(channels.map(open))
  }

  /** Until this is called, opening a channel ends the session. */
  awaitChannels(): Promise<void> {
    return new Promise((resolve, reject) => {
      this.channelsArrived = resolve
      void this.ended.then(reject)
    })
  }

  acceptChannel(channel: Channel, stream: Stream): void {
    if (!this.channelsArrived || this.streams.has(channel)) {
      this.end(new Rejection(`The ${channel} channel was opened without permission.`))
      return
    }
    this.streams.set(channel, stream)
    if (this.streams.size === channels.length) this.channelsArrived()
  }

  /** Starts to deliver frames, never before this call has returned. */
  serve(control: Control, listener: SessionListener): void {
    this.cancelTimer()
    this.beatLater()
    this.serving.resolve(true)
    for (const [name, stream] of this.streams) {
      this.writers.set(name, new FrameWriter(stream, this.clock, error => this.end(error)))
      this.readChannel(name, stream, listener)
      this.dependOn(name, stream)
    }
    this.readControl(control, listener).catch(error => this.end(error))
  }

  send(channel: Channel, frame: Uint8Array): void {
    this.guarded(() => {
      const writer = this.writers.get(channel)
      if (!writer || frame.length > networkLimits.frameBytes) {
        throw new Rejection(`This peer cannot send a ${channel} frame of ${frame.length} bytes.`)
      }
      writer.write(frame)
      this.backlog.sent(prefixBytes + frame.length)
    })
  }

  tell(frame: ControlFrame): void {
    this.guarded(() => this.control?.send(frame))
  }

  /** Sends a last frame. Hanging up at once could reset the connection before it is read. */
  sendLast(frame: ControlFrame): void {
    if (this.isOver) return
    this.isEnding = true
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
    this.guarded(() => {
      for (const writer of this.writers.values()) writer.flush()
    })
    if (!this.settle(new Error('This peer closed the connection.'))) return
    // What was written in this tick has yet to reach the socket.
    this.clock.soon(() => this.connection.close().catch(error => this.connection.abort(error)))
  }

  /** Ends the session when that stream ends, so that a new link replaces both. */
  dependOn(name: string, stream: Stream): void {
    // A refusal that came just before is read first, and says more.
    const broken = (): void =>
      this.clock.soon(() => this.isEnding || this.end(new Error(`The ${name} stream closed.`)))
    stream.addEventListener('remoteCloseWrite', broken)
    stream.addEventListener('close', broken)
    if (stream.remoteWriteStatus !== 'writable') broken()
  }

  end(cause: unknown): void {
    if (this.settle(cause)) this.connection.abort(new Error('The session ended', { cause }))
  }

  private settle(cause: unknown): boolean {
    if (this.isOver) return false
    this.isOver = true
    this.cancelTimer()
    this.serving.resolve(false)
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
        let framedBytes = 0
        for (const frame of decoder.decode(data)) {
          framedBytes += prefixBytes + frame.byteLength
          if (!this.isOver) listener.frame(channel, frame.subarray())
        }
        this.backlog.received(data.byteLength, framedBytes)
      }),
    )
  }

  private async readControl(control: Control, listener: SessionListener): Promise<void> {
    for (;;) {
      const frame = await control.read(
        'heartbeat',
        'received',
        'news',
        'keep',
        'retire',
        'stay',
        'retired',
        'challenge',
        'twin',
      )
      if (this.isOver) return
      if (frame.kind === 'news') listener.news(frame.news)
      else if (frame.kind === 'heartbeat') listener.heartbeat(frame.now)
      else if (frame.kind === 'received') this.backlog.acknowledged(frame.totalBytes)
      else if (frame.kind === 'challenge' || frame.kind === 'twin') listener.twin(frame)
      else listener.lifetime(frame)
    }
  }

  /** The other side drops a connection on which nothing arrives. */
  private beatLater(): void {
    this.cancelTimer = this.clock.after(networkLimits.heartbeatMs, () => {
      this.beatLater()
      this.tell({ kind: 'heartbeat', now: this.clock.now() })
    })
  }
}
