import type { PublicKey } from '../../../crypto/keys.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import { networkLimits } from '../../limits.ts'
import type { Clock } from '../../platform/clock.ts'
import { type Control, type FrameOf, spoken, wireProtocol } from './control.ts'
import { Refusal, type RefusalCause } from './link-failure.ts'
import type { Link, Witness } from './network.ts'
import type { Session } from './session.ts'
import type { Twins } from './twins.ts'

/** Decides who is let in. To the network, credentials, requests and news are only bytes. */
export interface Gate {
  isMember(peer: PublicKey): boolean
  credentials(): Uint8Array
  /** Throws a `Rejection` or a `Refusal` unless the credentials make `peer` a member. */
  admit(peer: PublicKey, credentials: Uint8Array): void
  /** Answers a request to join with news, or throws a `Rejection` whose message is for the one who asks. */
  join(peer: PublicKey, request: Uint8Array): Promise<Uint8Array[]>
  /** The news that each new link starts with. */
  snapshot(): Promise<Uint8Array[]>
  /** Says whether it is fit to be passed on. Throws a `Rejection` if it is not news at all. */
  news(from: PublicKey, news: Uint8Array, via: 'link' | 'gossip'): boolean
}

export interface Identity {
  key: PublicKey
  version: string
  incarnation: string
  /** Differs each time the peer starts, and changes with the incarnation. */
  run: string
}

/** A member on a connection whose streams are all open. */
export interface Greeted {
  session: Session
  control: Control
  link: Link
  run: string
  /** What the two hellos said of keeping the link. */
  weKeep: boolean
  theyKeep: boolean
}

/** Asks to join, and returns the inviter's news. It may throw a `Refusal`. */
export async function askToJoin(
  session: Session,
  version: string,
  request: Uint8Array,
): Promise<Uint8Array[]> {
  try {
    const control = await session.openControl()
    control.send({ kind: 'join', version, protocol: spoken, request })
    const pages: Uint8Array[] = []
    while (pages.length <= networkLimits.welcomePages) {
      const frame = await control.read('news', 'welcome')
      if (frame.kind === 'welcome') return pages
      pages.push(frame.news)
    }
    throw new Rejection('The welcome is too long.')
  } finally {
    session.close()
  }
}

/** What tells a peer from its own past and from its copies. */
export interface Rivalry {
  witness: Witness
  twins: Twins
  /** The link that this peer has with that member, unless it is with that run. */
  otherLink(peer: PublicKey, run: string): Session | undefined
}

/** The exchange of hellos. The caller speaks first, so a stranger who calls learns nothing. */
export class Handshake {
  constructor(
    private readonly self: Identity,
    private readonly gate: Gate,
    private readonly clock: Clock,
    private readonly keeps: (peer: PublicKey) => boolean,
    private readonly rivalry: Rivalry,
  ) {}

  async call(session: Session): Promise<Greeted> {
    const control = await session.openControl()
    const weKeep = this.keeps(session.peer)
    control.send(this.hello(session.peer, weKeep))
    const greeted = await this.check(session, control, await this.helloOf(session, control))
    await session.openChannels()
    return { ...greeted, weKeep }
  }

  /** Undefined when the caller came to join: it calls again as a member. */
  async answer(session: Session, control: Control): Promise<Greeted | undefined> {
    const first = await control.read('hello', 'join')
    if (first.kind === 'join') {
      this.checkProtocol(first)
      const pages = await this.gate.join(session.peer, first.request).catch(error => {
        throw refusal('invitation', error)
      })
      for (const news of pages) session.tell({ kind: 'news', news })
      session.sendLast({ kind: 'welcome' })
      return undefined
    }
    const greeted = await this.check(session, control, first)
    const channels = session.awaitChannels()
    const weKeep = this.keeps(session.peer)
    session.tell(this.hello(session.peer, weKeep))
    await channels
    return { ...greeted, weKeep }
  }

  /** The evidence for a refusal comes ahead of it. */
  private async helloOf(session: Session, control: Control): Promise<FrameOf<'hello'>> {
    for (;;) {
      const frame = await control.read('hello', 'news', 'twin')
      if (frame.kind === 'hello') return frame
      if (frame.kind === 'news') this.gate.news(session.peer, frame.news, 'link')
      else this.rivalry.twins.hear(session, frame)
    }
  }

  private hello(peer: PublicKey, keeps: boolean): FrameOf<'hello'> {
    const { version, incarnation, run } = this.self
    return {
      kind: 'hello',
      version,
      protocol: spoken,
      credentials: this.gate.credentials(),
      incarnation,
      run,
      stamp: this.rivalry.witness.stampOf(peer),
      now: this.clock.now(),
      keeps,
    }
  }

  private async check(
    session: Session,
    control: Control,
    hello: FrameOf<'hello'>,
  ): Promise<Omit<Greeted, 'weKeep'>> {
    try {
      this.gate.admit(session.peer, hello.credentials)
    } catch (error) {
      throw refusal('membership', error)
    }
    this.checkProtocol(hello)
    const { version, incarnation, run, now } = hello
    const link = {
      version,
      incarnation,
      clockSkewMs: now - this.clock.now(),
      clearForMs: () => session.backlog.clearForMs,
    }
    await this.refuseTwin(session, run)
    await this.rivalry.witness.meet(session.peer, hello.stamp)
    if (session.isOver) throw await session.ended
    return { session, control, link, run, theyKeep: hello.keeps }
  }

  private async refuseTwin(session: Session, run: string): Promise<void> {
    const linked = this.rivalry.otherLink(session.peer, run)
    const proof = linked && (await this.rivalry.twins.challenge(linked, run))
    if (!proof) return
    session.tell({ kind: 'twin', proof })
    throw new Refusal('twin', 'Two copies of one home are running, and the later one is refused.')
  }

  private checkProtocol({ protocol, version }: FrameOf<'hello' | 'join'>): void {
    if (protocol.newest === wireProtocol) return
    const ours = this.self.version
    const [older, newer] = [
      { release: version, wire: protocol.newest },
      { release: ours, wire: wireProtocol },
    ]
      .sort((a, b) => a.wire - b.wire)
      .map(({ release, wire }) => `ARE ${release} (protocol ${wire})`)
    throw new Refusal(
      'version',
      `${older} cannot talk to ${newer}. Upgrade the peer that runs ${older}.`,
    )
  }
}

function refusal(reason: RefusalCause, error: unknown): unknown {
  return error instanceof Rejection ? new Refusal(reason, error.message) : error
}
