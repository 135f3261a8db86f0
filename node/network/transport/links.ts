import type { Connection, Stream } from '@libp2p/interface'
import type { PublicKey, Signer } from '../../../crypto/keys.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import { messageOf } from '../../errors.ts'
import type { Clock } from '../../platform/clock.ts'
import type { Log } from '../../platform/log.ts'
import { channelProtocols, channels, helloProtocol } from './control.ts'
import { Gossip } from './gossip.ts'
import { type Gate, type Greeted, Handshake, type Identity } from './handshake.ts'
import type { Host } from './host.ts'
import { LinkFailure, Refusal } from './link-failure.ts'
import type { Channel, NetworkListener, Witness } from './network.ts'
import { OpenLink } from './open-link.ts'
import { keyOfPeerId, relayOf } from './peer-id.ts'
import type { Topic } from './services.ts'
import { Session } from './session.ts'
import { Twins } from './twins.ts'

export interface LinkListener extends NetworkListener {
  /** The link has closed, and no frame was lost. */
  retired(peer: PublicKey): void
  /** The link takes frames again. */
  resumed(peer: PublicKey): void
}

export interface LinkWatcher {
  up(peer: PublicKey): void
  /** The other side has the link up too, and its snapshot has arrived. */
  confirmed(peer: PublicKey): void
  down(peer: PublicKey): void
  /** A link has begun or ceased to stand. */
  changed(): void
  /** A member has turned this peer away, or has been turned away after it answered a dial. */
  refused(peer: PublicKey): void
}

interface Parts {
  host: Host
  self: Identity
  signer: Signer
  witness: Witness
  gate: Gate
  clock: Clock
  log: Log
  /** Whether this peer wants a new link with that member to stand. */
  keeps(peer: PublicKey): boolean
  /** Says whether a notice of the directory is fit to be passed on. */
  notice(bytes: Uint8Array): boolean
  /** For the log. */
  nameOf(peer: PublicKey): string
  /** This peer has refused a caller, or has dropped a connection that broke a rule. */
  turnedAway(peer: PublicKey, cause: Refusal | Rejection): void
}

/** Turns connections into at most one link with each member. */
export class Links {
  private readonly sessions = new Map<Connection, Session>()
  private readonly current = new Map<PublicKey, OpenLink>()
  private readonly calls = new WeakMap<Session, Promise<void>>()
  /** By member, why its protocol and this peer's differ. */
  private readonly mismatches = new Map<PublicKey, Refusal>()
  private readonly handshake: Handshake
  private readonly gossip: Gossip
  private readonly twins: Twins
  private listener: LinkListener | undefined
  private watcher: LinkWatcher | undefined
  private stopped = false

  constructor(private readonly parts: Parts) {
    const { witness } = parts
    this.twins = new Twins({
      ...parts,
      challenged: member => witness.twinFound(member, 'earlier'),
      outlived: member => witness.twinFound(member, 'later'),
    })
    this.handshake = new Handshake(parts.self, parts.gate, parts.clock, parts.keeps, {
      witness,
      twins: this.twins,
      otherLink: (peer, run) => {
        const held = this.current.get(peer)
        return held?.run === run ? undefined : held?.session
      },
    })
    this.gossip = new Gossip(parts.host.libp2p, (...message) => this.hear(...message))
    // Every connection gets a session at once, and with it a deadline to say hello.
    parts.host.libp2p.addEventListener('connection:open', ({ detail }) => this.sessionOf(detail))
    parts.host.guardWith({
      isMember: peer => parts.gate.isMember(peer),
      permit: (stream, connection) => this.permit(stream, connection),
    })
  }

  get(peer: PublicKey): OpenLink | undefined {
    return this.current.get(peer)
  }

  all(): OpenLink[] {
    return [...this.current.values()]
  }

  isDirect(peer: PublicKey): boolean {
    const open = this.current.get(peer)
    return open !== undefined && !open.relay
  }

  /** The refusal of a member that runs another protocol, until it has linked again. */
  mismatchWith(peer: PublicKey): Refusal | undefined {
    return this.mismatches.get(peer)
  }

  /** Returns false if no link takes frames for that member now. */
  send(peer: PublicKey, channel: Channel, frame: Uint8Array): boolean {
    return this.current.get(peer)?.send(channel, frame) ?? false
  }

  listen(listener: LinkListener): void {
    this.listener = listener
  }

  /** Tells all members, by gossip. */
  async publish(topic: Topic, news: Uint8Array): Promise<void> {
    if (this.watcher && !this.stopped) await this.gossip.publish(topic, news)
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

  /** Members dial again, and so hear what this peer now says of itself. */
  dropAll(): void {
    for (const session of this.sessions.values()) session.end(new Error('This peer begins anew.'))
  }

  async serve(watcher: LinkWatcher): Promise<void> {
    const { libp2p } = this.parts.host
    this.watcher = watcher
    for (const channel of channels) {
      await libp2p.handle(channelProtocols[channel], (stream, connection) =>
        this.sessionOf(connection)?.acceptChannel(channel, stream),
      )
    }
    await libp2p.handle(helloProtocol, (stream, connection) => this.answer(stream, connection))
  }

  /** Greets a member that this peer has dialled. Throws a `LinkFailure`. */
  async call(connection: Connection): Promise<void> {
    const session = this.sessionOf(connection)
    if (!session) throw new LinkFailure('broken', 'the connection closed at once')
    if (!this.calls.has(session)) this.calls.set(session, this.greet(session))
    await this.calls.get(session)
  }

  /** The listener hears nothing more, not even `down`. Resolves once the last frames have left. */
  stop(): Promise<void> {
    this.stopped = true
    for (const open of this.current.values()) open.release()
    this.current.clear()
    for (const session of this.sessions.values()) session.close()
    return new Promise(resolve => this.parts.clock.soon(resolve))
  }

  /** libp2p's services run on links alone. A non-member that asks for one is disconnected. */
  private async permit(stream: Stream, connection: Connection): Promise<void> {
    const { protocol } = stream
    const session = this.sessionOf(connection)
    if (!session) throw new Error('The connection is not wanted.')
    // Channels open during the handshake, and the session checks them.
    if (Object.values(channelProtocols).includes(protocol)) return
    const isCurrent = (): boolean => this.current.get(session.peer)?.session === session
    if (!isCurrent()) {
      if (!this.parts.gate.isMember(session.peer)) {
        // A peer that has just been expelled has a refusal on its way, which an abort would lose.
        if (!session.isEnding)
          session.end(new Rejection(`${protocol} was asked for without permission.`))
        throw new Error('The peer is not a member.')
      }
      // Kademlia dials by itself, and knows of no handshake.
      if (connection.direction === 'outbound') await this.call(connection)
      if (!(await session.linked) || !isCurrent()) throw new Error('The link is gone.')
    }
    if (this.gossip.carries(protocol)) session.dependOn('gossip', stream)
  }

  private async greet(session: Session): Promise<void> {
    try {
      await this.choose(await this.handshake.call(session))
    } catch (error) {
      session.end(error)
      this.noteMismatch(session.peer, error)
      if (error instanceof LinkFailure) throw error
      throw new LinkFailure('broken', `the handshake failed (${messageOf(error)})`)
    }
  }

  /** Says whether it is a mismatch that was known. Such a member dials again every few seconds. */
  private noteMismatch(peer: PublicKey, error: unknown): boolean {
    const { gate, log, nameOf } = this.parts
    if (!(error instanceof Refusal && error.reason === 'version' && gate.isMember(peer)))
      return false
    const isKnown = this.mismatches.has(peer)
    this.mismatches.set(peer, error)
    if (!isKnown) log.warn({ peer: nameOf(peer) }, error.message)
    return isKnown
  }

  private hear(topic: Topic, from: PublicKey, news: Uint8Array): boolean {
    const session = this.current.get(from)?.session
    try {
      if (!session) return false
      const { gate, notice } = this.parts
      return topic === 'members' ? gate.news(from, news, 'gossip') : notice(news)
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
      if (!this.noteMismatch(session.peer, error)) this.parts.turnedAway(session.peer, error)
      session.refuse(error)
    }
  }

  /**
   * Two peers may dial each other at once, so only the one with the lower key chooses. It keeps the
   * link that it has, unless the other peer has restarted since, or a relay is no longer needed.
   */
  private async choose(greeted: Greeted): Promise<void> {
    const { session, control, run } = greeted
    if (this.parts.self.key < session.peer) {
      await control.read('ready')
      const held = this.current.get(session.peer)
      if (held?.run === run && !held.session.isOver && !this.improves(greeted, held)) {
        return session.sendLast({ kind: 'choice', chosen: false })
      }
      control.send({ kind: 'choice', chosen: true })
    } else {
      control.send({ kind: 'ready' })
      if (!(await control.read('choice')).chosen) return session.close()
    }
    if (session.isOver) throw await session.ended
    this.bringUp(greeted)
  }

  /** Replacing a link loses frames, which is worth it only for one that will stand. */
  private improves({ session, weKeep, theyKeep }: Greeted, held: OpenLink): boolean {
    return !!held.relay && !relayOf(session.connection) && (weKeep || theyKeep)
  }

  private bringUp(greeted: Greeted): void {
    const { session } = greeted
    const { peer } = session
    const { log, nameOf } = this.parts
    this.current.get(peer)?.session.end(new Error('Replaced'))
    this.takeDown(peer, 'A new connection replaces it.')
    const open = new OpenLink(
      greeted,
      { ...this.parts, gossip: this.gossip, twins: this.twins },
      {
        frame: (channel, bytes) => this.deliver(session, to => to.frame(peer, channel, bytes)),
        confirmed: () => this.watcher?.confirmed(peer),
        changed: () => this.watcher?.changed(),
        resumed: () => this.deliver(session, to => to.resumed(peer)),
        retired: () => this.takeDown(peer),
      },
    )
    this.current.set(peer, open)
    this.mismatches.delete(peer)
    const via = open.relay && nameOf(open.relay)
    const level = open.lifetime.isStanding ? 'info' : 'debug'
    log[level]({ peer: nameOf(peer), version: open.link.version, via }, 'connected')
    this.watcher?.up(peer)
    this.deliver(session, to => to.up(peer))
  }

  /** Without a reason, the link was retired. */
  private takeDown(peer: PublicKey, reason?: string): void {
    const open = this.current.get(peer)
    if (!open) return
    this.current.delete(peer)
    open.release()
    const level = reason === undefined ? 'debug' : 'info'
    this.parts.log[level]({ peer: this.parts.nameOf(peer), reason }, 'disconnected')
    this.deliver(open.session, to => (reason === undefined ? to.retired(peer) : to.down(peer)))
    this.watcher?.down(peer)
  }

  /** A listener that throws may have missed something, and only a new link makes the other side repeat it. */
  private deliver(session: Session, event: (to: LinkListener) => void): void {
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
