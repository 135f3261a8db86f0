import type { FrameOf, LinkLifetimeFrame } from './control.ts'
import type { Session } from './session.ts'

interface Events {
  /** A side has begun or ceased to keep the link. */
  changed(): void
  /** The link takes frames again, after the other side has declined to retire it. */
  resumed(): void
  /** Both sides have all of each other's frames, and will send no more on this link. */
  retired(): void
}

/**
 * How long one link lasts. It stands while either side keeps it. Otherwise it may be retired, which
 * loses no frame, so that the kernel need not hear of it.
 */
export class LinkLifetime {
  /** Frames must wait, because the other side is just being told how many there were. */
  isRetiring = false
  /** Whoever watches for idle links counts this up. */
  idleRounds = 0
  private sent = 0
  private received = 0

  constructor(
    private readonly session: Pick<Session, 'tell' | 'sendLast' | 'close'>,
    public weKeep: boolean,
    private theyKeep: boolean,
    private readonly events: Events,
  ) {}

  get isStanding(): boolean {
    return this.weKeep || this.theyKeep
  }

  countSent(): void {
    this.sent++
    this.idleRounds = 0
  }

  countReceived(): void {
    this.received++
    this.idleRounds = 0
  }

  keep(keeps: boolean): void {
    if (keeps === this.weKeep) return
    this.weKeep = keeps
    this.session.tell({ kind: 'keep', keeps })
    this.events.changed()
  }

  retire(): void {
    if (this.isRetiring || this.isStanding) return
    this.isRetiring = true
    this.session.tell({ kind: 'retire', sent: this.sent, received: this.received })
  }

  hear(frame: LinkLifetimeFrame): void {
    switch (frame.kind) {
      case 'keep':
        this.theyKeep = frame.keeps
        this.events.changed()
        return
      case 'retire':
        this.answer(frame)
        return
      case 'stay':
        this.isRetiring = false
        this.idleRounds = 0
        this.events.resumed()
        return
      case 'retired':
        if (!this.isRetiring) return
        this.session.close()
        this.events.retired()
    }
  }

  /** The counts differ while a frame is on its way on another stream. */
  private answer({ sent, received }: FrameOf<'retire'>): void {
    if (this.weKeep || sent !== this.received || received !== this.sent) {
      this.session.tell({ kind: 'stay' })
      return
    }
    this.session.sendLast({ kind: 'retired' })
    this.events.retired()
  }
}
