import type { PublicKey } from '../../../crypto/keys.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import { networkLimits } from '../../limits.ts'
import type { Clock } from '../../platform/clock.ts'
import { type Control, type FrameOf, spoken, wireProtocol } from './control.ts'
import { Refusal, type RefusalCause } from './link-failure.ts'
import type { Link } from './network.ts'
import type { Session } from './session.ts'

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
  /** Differs each time the peer starts. */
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

/** The exchange of hellos. The caller speaks first, so a stranger who calls learns nothing. */
export class Handshake {
  constructor(
    private readonly self: Identity,
    private readonly gate: Gate,
    private readonly clock: Clock,
    private readonly keeps: (peer: PublicKey) => boolean,
  ) {}

  async call(session: Session): Promise<Greeted> {
    const control = await session.openControl()
    const weKeep = this.keeps(session.peer)
    control.send(this.hello(weKeep))
    let frame = await control.read('hello', 'news')
    // The evidence for a refusal comes ahead of it.
    for (; frame.kind === 'news'; frame = await control.read('hello', 'news')) {
      this.gate.news(session.peer, frame.news, 'link')
    }
    const greeted = this.check(session, control, frame)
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
    const greeted = this.check(session, control, first)
    const channels = session.awaitChannels()
    const weKeep = this.keeps(session.peer)
    session.tell(this.hello(weKeep))
    await channels
    return { ...greeted, weKeep }
  }

  private hello(keeps: boolean): FrameOf<'hello'> {
    const { version, incarnation, run } = this.self
    return {
      kind: 'hello',
      version,
      protocol: spoken,
      credentials: this.gate.credentials(),
      incarnation,
      run,
      now: this.clock.now(),
      keeps,
    }
  }

  private check(
    session: Session,
    control: Control,
    hello: FrameOf<'hello'>,
  ): Omit<Greeted, 'weKeep'> {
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
    return { session, control, link, run, theyKeep: hello.keeps }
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
