import { RELAY_V2_HOP_CODEC, RELAY_V2_STOP_CODEC } from '@libp2p/circuit-relay-v2'
import type { PublicKey } from '../../../crypto/keys.ts'
import type { Clock } from '../../platform/clock.ts'
import { appProtocolPrefix } from './control.ts'
import type { Gossip } from './gossip.ts'
import type { Gate, Greeted } from './handshake.ts'
import { LinkLifetime } from './link-lifetime.ts'
import type { Channel, Link } from './network.ts'
import { relayOf } from './peer-id.ts'
import type { Session } from './session.ts'
import type { Twins } from './twins.ts'

interface Parts {
  gate: Gate
  gossip: Gossip
  twins: Twins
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
  private isGossiping = false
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
      news: news => !this.isReleased && gate.news(session.peer, news, 'link'),
      heartbeat: remoteNow => {
        if (this.isReleased) return
        link.clockSkewMs = remoteNow - clock.now()
        events.confirmed()
      },
      twin: frame => parts.twins.hear(session, frame),
      lifetime: frame => !this.isReleased && this.lifetime.hear(frame),
    })
    if (this.lifetime.isStanding) this.gossipIfStanding()
    else this.confirm()
  }

  get peer(): PublicKey {
    return this.session.peer
  }

  /** Their traffic is not counted, so the link only seems idle. */
  get carriesStreams(): boolean {
    return this.session.connection.streams.some(
      ({ protocol }) =>
        protocol === RELAY_V2_HOP_CODEC ||
        protocol === RELAY_V2_STOP_CODEC ||
        protocol?.startsWith(appProtocolPrefix),
    )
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
    if (this.isGossiping || !this.lifetime.isStanding) return
    this.isGossiping = true
    this.gossipAndSendSnapshot().catch(error => this.isReleased || this.session.end(error))
  }

  /** The snapshot is taken only once gossip reaches the member, so no news falls between the two. */
  private async gossipAndSendSnapshot(): Promise<void> {
    await this.parts.gossip.attach(this.session.connection)
    if (this.isReleased) return
    const pages = await this.parts.gate.snapshot()
    if (this.isReleased) return
    for (const news of pages) this.session.tell({ kind: 'news', news })
    this.confirm()
  }

  private confirm(): void {
    this.session.tell({ kind: 'heartbeat', now: this.parts.clock.now() })
  }
}
