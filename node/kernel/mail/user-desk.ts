import { randomUUID } from 'node:crypto'
import type { Draft } from '../../../agents/formats/message.ts'
import type { Encoded } from '../../../agents/formats/turn.ts'
import { AreError } from '../../errors.ts'
import { mailLimits } from '../../limits.ts'
import type { Members } from '../../network/membership/members.ts'
import type { Log } from '../../platform/log.ts'
import type { Signals } from '../base/signals.ts'
import type { Tasks } from '../base/tasks.ts'
import { deskId, isHad, userOf } from '../persistence/desks.ts'
import { type Received, reaches } from './letter.ts'
import type { Outboxes } from './outboxes.ts'
import type { Post } from './post.ts'
import { unheardFailure } from './unheard.ts'

export interface UserDeskParts {
  log: Log
  members: Members
  tasks: Tasks
  signals: Signals
  outboxes: Outboxes
  post: Post
  notices: { add(agent: string, text: string): void }
}

export interface Correspondence {
  /** Resolves with true once the message has left the outbox, as delivered or as failed. */
  settled(timeoutMs: number): Promise<boolean>
  /** Stops listening. The message itself stays on its way. */
  close(): void
}

/** Mail in the name of `User@<peer>`: what people and programs send through the API. */
export class UserDesk {
  private readonly listeners = new Map<string, (answer: Received) => void>()

  constructor(private readonly parts: UserDeskParts) {}

  /** `onAnswer` hears every message that answers this one, once it is on disk. */
  send(to: string, draft: Draft<Encoded>, onAnswer: (answer: Received) => void): Correspondence {
    const { members, outboxes, post, signals } = this.parts
    const user = deskId(userOf(members.self.name))
    const receiver = post.spell(to)
    const isFull =
      reaches(outboxes.load(user, receiver), mailLimits.heavyOutbox) ||
      reaches(outboxes.total(user), mailLimits.fullOutbox)
    if (isFull) {
      const message = `Too much mail is already waiting to leave for ${receiver}. Try again once it has been delivered.`
      throw new AreError('conflict', message)
    }
    const replyWith = randomUUID()
    this.listeners.set(replyWith, onAnswer)
    post.send(user, [receiver], { ...draft, replyWith })
    const { lastSeq } = outboxes.total(user)
    const hasLeft = (): boolean => (outboxes.batch(user, receiver, 1)[0]?.seq ?? Infinity) > lastSeq
    return {
      settled: timeoutMs => signals.until(`resident:${user}`, hasLeft, timeoutMs),
      close: () => this.listeners.delete(replyWith),
    }
  }

  take(message: Received): void {
    const { inReplyTo = '' } = message
    if (!this.listeners.has(inReplyTo)) {
      this.leave(message)
      return
    }
    this.parts.tasks.whenDurable(() => {
      const listener = this.listeners.get(inReplyTo)
      if (listener) listener(message)
      else this.leave(message)
    })
  }

  /** For an answer that no command will show. If it is bad news, the owner gets a notice. */
  leave(message: Received): void {
    const { members, notices, log } = this.parts
    const { sender, about = sender, content } = message
    const performative = message.performative.replace('not-understood', 'failure')
    const text = unheardFailure(userOf(members.self.name), { performative, content })
    if (text !== undefined) notices.add(isHad(sender) ? about : sender, text)
    const fields = { sender, performative: message.performative, content: content.slice(0, 500) }
    log.debug(fields, 'A message came for the user, and no command was waiting')
  }
}
