import type { Stream } from '@libp2p/interface'
import type { PublicKey } from '../../../crypto/keys.ts'
import type { Clock } from '../../platform/clock.ts'
import { streamNames } from './control.ts'
import type { Gossip } from './gossip.ts'
import type { Gate, Greeted } from './handshake.ts'
import { LinkLifetime } from './link-lifetime.ts'
import type { Channel, Link } from './network.ts'
import { relayOf } from './peer-id.ts'
import type { Session } from './session.ts'

interface Parts {
  gate: Gate
  gossip: Gossip
  clock: Clock
}

interface Events {
  frame(channel: Channel, bytes: Uint8Array): void
  confirmed(): void
  changed(): void
  resumed(): void
  retired(): void
}

/** The link with one member, from the moment that both sides have chosen it. */
export class OpenLink {
  readonly session: Session
  readonly link: Link
  readonly run: string
  readonly lifetime: LinkLifetime
  /** The member that carries it, unless it is direct. */
  readonly relay: PublicKey | undefined
  private gossipStream: Stream | undefined
  private isReleased = false

  constructor(
    { session, control, link, run, weKeep, theyKeep }: Greeted,
    private readonly parts: Parts,
    events: Events,
  ) {
    const { gate, clock } = parts
    this.session = session
    this.link = link
    this.run = run
    this.relay = relayOf(session.connection)
    this.lifetime = new LinkLifetime(session, weKeep, theyKeep, {
      ...events,
      changed: () => {
        this.gossipIfStanding()
        events.changed()
      },
    })
    session.serve(control, {
      frame: (channel, bytes) => {
        if (this.isReleased) return
        this.lifetime.countReceived()
        events.frame(channel, bytes)
      },
      gossip: stream => {
        this.gossipStream = stream
      },
      news: news => !this.isReleased && gate.news(session.peer, news, 'link'),
      heartbeat: remoteNow => {
        if (this.isReleased) return
        link.clockSkewMs = remoteNow - clock.now()
        events.confirmed()
      },
      lifetime: frame => !this.isReleased && this.lifetime.hear(frame),
    })
    if (this.lifetime.isStanding) this.gossipIfStanding()
    else this.confirm()
  }

  get peer(): PublicKey {
    return this.session.peer
  }

  /** Whether a circuit or a lookup runs on it, besides its channels and the control stream. */
  get hasSideStreams(): boolean {
    return this.session.connection.streams.length > streamNames.length + 1
  }

  send(channel: Channel, frame: Uint8Array): boolean {
    if (this.lifetime.isRetiring) return false
    this.lifetime.countSent()
    this.session.send(channel, frame)
    return true
  }

  /** Nothing more is taken from it. */
  release(): void {
    this.isReleased = true
    this.parts.gossip.detach(this.session.connection)
  }

  /** A passing link needs neither gossip nor a snapshot, and so is cheap to open. */
  private gossipIfStanding(): void {
    const { gossipStream, lifetime, session } = this
    if (!gossipStream || !lifetime.isStanding) return
    this.gossipStream = undefined
    if (lifetime.isRouting) this.parts.gossip.favour(session.connection)
    // Sending the snapshot only once gossip reaches it leaves no news between the two.
    this.parts.gossip.attach(session.connection, gossipStream, () => {
      this.sendSnapshot().catch(error => session.end(error))
    })
  }

  private async sendSnapshot(): Promise<void> {
    const pages = await this.parts.gate.snapshot()
    if (this.isReleased) return
    for (const news of pages) this.session.tell({ kind: 'news', news })
    this.confirm()
  }

  private confirm(): void {
    this.session.tell({ kind: 'heartbeat', now: this.parts.clock.now() })
  }
}
