import type { Connection, Stream } from '@libp2p/interface'
import type { PublicKey } from '../../../crypto/keys.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import { messageOf } from '../../errors.ts'
import type { Clock } from '../clock.ts'
import type { Log } from '../log.ts'
import { helloProtocol, streamNames, streamProtocols } from './control.ts'
import { Gossip } from './gossip.ts'
import { type Gate, type Greeted, Handshake, type Identity } from './handshake.ts'
import type { Host } from './host.ts'
import { LinkFailure, Refusal } from './link-failure.ts'
import type { Channel, Link, Network, NetworkListener } from './network.ts'
import { keyOfPeerId } from './peer-id.ts'
import { Session } from './session.ts'

export interface LinkWatcher {
  up(peer: PublicKey): void
  /** The other side has the link up too, and its briefing has arrived. */
  confirmed(peer: PublicKey): void
  down(peer: PublicKey): void
  /** A member has turned this peer away, or has been turned away after it answered a dial. */
  refused(peer: PublicKey): void
}

interface Parts {
  host: Host
  self: Identity
  gate: Gate
  clock: Clock
  log: Log
  /** For the log. */
  nameOf(peer: PublicKey): string
  /** This peer has refused a caller, or has dropped a connection that broke a rule. */
  turnedAway(peer: PublicKey, cause: Refusal | Rejection): void
}

/** Turns connections into at most one link with each member. */
export class Links implements Network {
  private readonly sessions = new Map<Connection, Session>()
  private readonly current = new Map<PublicKey, Greeted>()
  private readonly handshake: Handshake
  private readonly gossip: Gossip
  private listener: NetworkListener | undefined
  private watcher: LinkWatcher | undefined
  private stopped = false

  constructor(private readonly parts: Parts) {
    this.handshake = new Handshake(parts.self, parts.gate, parts.clock)
    this.gossip = new Gossip(parts.host, parts.clock, (from, news) => this.hear(from, news))
    // Every connection gets a session at once, and with it a deadline to say hello.
    parts.host.libp2p.addEventListener('connection:open', ({ detail }) => this.sessionOf(detail))
  }

  link(peer: PublicKey): Link | undefined {
    return this.current.get(peer)?.link
  }

  send(peer: PublicKey, channel: Channel, frame: Uint8Array): void {
    this.current.get(peer)?.session.send(channel, frame)
  }

  listen(listener: NetworkListener): void {
    this.listener = listener
  }

  /** Tells all members, by gossip. */
  async publish(news: Uint8Array): Promise<void> {
    if (this.watcher && !this.stopped) await this.gossip.publish(news)
  }

  /** Nothing more is taken from that peer, and it gets nothing but the refusal. */
  expel(peer: PublicKey, refusal: Refusal): void {
    const linked = this.current.get(peer)?.session
    linked?.refuse(refusal)
    this.takeDown(peer, refusal.message)
    for (const session of this.sessions.values()) {
      if (session.peer === peer && session !== linked) session.close()
    }
  }

  async serve(watcher: LinkWatcher): Promise<void> {
    const { libp2p } = this.parts.host
    this.watcher = watcher
    await this.gossip.start()
    for (const channel of streamNames) {
      await libp2p.handle(streamProtocols[channel], (stream, connection) =>
        this.sessionOf(connection)?.acceptChannel(channel, stream),
      )
    }
    await libp2p.handle(helloProtocol, (stream, connection) => this.answer(stream, connection))
  }

  /** Greets a member that this peer has dialled. Throws a `LinkFailure`. */
  async call(connection: Connection): Promise<void> {
    const session = this.sessionOf(connection)
    if (!session) throw new LinkFailure('broken', 'the connection closed at once')
    try {
      await this.choose(await this.handshake.call(session))
    } catch (error) {
      session.end(error)
      if (error instanceof LinkFailure) throw error
      throw new LinkFailure('broken', `the handshake failed (${messageOf(error)})`)
    }
  }

  /** The listener hears nothing more, not even `down`. */
  stop(): Promise<void> {
    this.stopped = true
    for (const { session } of this.current.values()) this.gossip.detach(session.connection)
    this.current.clear()
    for (const session of this.sessions.values()) session.close()
    return this.gossip.stop()
  }

  private hear(from: PublicKey, news: Uint8Array): boolean {
    const session = this.current.get(from)?.session
    try {
      return session !== undefined && this.parts.gate.news(from, news, 'gossip')
    } catch (error) {
      session?.end(error)
      return false
    }
  }

  private sessionOf(connection: Connection): Session | undefined {
    const known = this.sessions.get(connection)
    if (known) return known
    const peer = keyOfPeerId(connection.remotePeer)
    if (!peer || peer === this.parts.self.key || this.stopped || connection.status !== 'open') {
      connection.abort(new Error('The connection is not wanted'))
      return undefined
    }
    const session = new Session(peer, connection, this.parts.clock)
    this.sessions.set(connection, session)
    connection.addEventListener('close', () => this.sessions.delete(connection))
    void session.ended.then(cause => {
      if (cause instanceof Rejection) this.parts.turnedAway(peer, cause)
      if (cause instanceof Refusal && cause.reason === 'membership') this.watcher?.refused(peer)
      if (this.current.get(peer)?.session === session) this.takeDown(peer, messageOf(cause))
    })
    return session
  }

  private async answer(stream: Stream, connection: Connection): Promise<void> {
    const session = this.sessionOf(connection)
    if (!session) return
    try {
      const greeted = await this.handshake.answer(session, session.acceptControl(stream))
      if (greeted) await this.choose(greeted)
    } catch (error) {
      if (!(error instanceof Refusal)) return session.end(error)
      this.parts.turnedAway(session.peer, error)
      session.refuse(error)
    }
  }

  /**
   * Two peers may dial each other at once, so only the one with the lower key chooses. It keeps the
   * link that it has, unless the other peer has restarted since.
   */
  private async choose(greeted: Greeted): Promise<void> {
    const { session, control, run } = greeted
    if (this.parts.self.key < session.peer) {
      await control.read('ready')
      const held = this.current.get(session.peer)
      if (held?.run === run && !held.session.isOver) {
        return session.part({ kind: 'choice', chosen: false })
      }
      control.send({ kind: 'choice', chosen: true })
    } else {
      control.send({ kind: 'ready' })
      if (!(await control.read('choice')).chosen) return session.close()
    }
    if (session.isOver) throw await session.ended
    this.bringUp(greeted)
  }

  private bringUp(greeted: Greeted): void {
    const { session, control, link } = greeted
    const { peer } = session
    const { gate, clock, log, nameOf } = this.parts
    const old = this.current.get(peer)
    if (old) {
      old.session.end(new Error('Replaced'))
      this.takeDown(peer, 'A new connection replaces it.')
    }
    this.current.set(peer, greeted)
    const isCurrent = (): boolean => this.current.get(peer) === greeted
    const brief = (): void => {
      gate.briefing().then(
        pages => {
          if (!isCurrent()) return
          for (const news of pages) session.tell({ kind: 'news', news })
          session.tell({ kind: 'heartbeat', now: clock.now() })
        },
        error => session.end(error),
      )
    }
    session.serve(control, {
      frame: (channel, bytes) => {
        if (isCurrent()) this.deliver(session, to => to.frame(peer, channel, bytes))
      },
      // Briefing a member only once gossip reaches it leaves no news between the two.
      gossip: stream => this.gossip.attach(session.connection, stream, brief),
      news: news => isCurrent() && gate.news(peer, news, 'link'),
      heartbeat: remoteNow => {
        link.clockSkewMs = remoteNow - clock.now()
        this.watcher?.confirmed(peer)
      },
    })
    log.info({ peer: nameOf(peer), version: link.version }, 'connected')
    this.watcher?.up(peer)
    this.deliver(session, to => to.up(peer))
  }

  private takeDown(peer: PublicKey, reason: string): void {
    const session = this.current.get(peer)?.session
    if (!session) return
    this.current.delete(peer)
    this.gossip.detach(session.connection)
    this.parts.log.info({ peer: this.parts.nameOf(peer), reason }, 'disconnected')
    this.watcher?.down(peer)
    this.deliver(session, to => to.down(peer))
  }

  /** A listener that throws may have missed something, and only a new link makes the other side repeat it. */
  private deliver(session: Session, event: (to: NetworkListener) => void): void {
    try {
      if (this.listener) event(this.listener)
    } catch (error) {
      if (!(error instanceof Rejection)) {
        const fields = { peer: this.parts.nameOf(session.peer), err: error }
        this.parts.log.error(fields, 'failed to handle an event of a link')
      }
      session.end(error)
    }
  }
}
