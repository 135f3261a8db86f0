import type { DeliveryFailure, Draft } from '../../../agents/formats/message.ts'
import { homeOf, localNameOf } from '../../../agents/formats/names.ts'
import { encode } from '../../../agents/formats/state-codec.ts'
import type { Encoded } from '../../../agents/formats/turn.ts'
import { mailLimits } from '../../limits.ts'
import type { Members } from '../../network/membership/members.ts'
import type { Log } from '../../platform/log.ts'
import type { Store } from '../../platform/store/store.ts'
import type { History } from '../base/history.ts'
import type { PeerClock } from '../base/peer-clock.ts'
import { deskId, hadOf, isDesk, isHad } from '../persistence/desks.ts'
import { isOutside } from '../persistence/outsiders.ts'
import { type AgentId, nameOf } from '../persistence/resident.ts'
import type { Residents } from '../persistence/residents.ts'
import { childIn } from './child-ends.ts'
import type { Inboxes } from './inboxes.ts'
import { type Letter, originOf, type Posted, type Received, reaches } from './letter.ts'
import type { Outboxes, Tried } from './outboxes.ts'
import { unheardFailure } from './unheard.ts'

export interface PostParts {
  store: Store
  clock: PeerClock
  log: Log
  members: Members
  history: History
  residents: Residents
  reporter: {
    tellOwner(id: AgentId, text: string): void
    tellOwnerOf(agent: string, text: string): void
  }
  inboxes: Inboxes
  outboxes: Outboxes
  courier: { dispatch(sender: AgentId, receiver: string, delayMs: number): void }
  userDesk: { take(message: Received): void }
  gateway: { giveBack(message: Partial<Posted>, failure: DeliveryFailure): void }
  scheduler: { wake(id: AgentId): void }
}

type Unnumbered = Omit<Letter, 'seq' | 'origin' | 'sentAt'>

/** The fields by which an answer finds its way back into a conversation. */
type Thread = Pick<Posted, 'replyWith' | 'conversationId' | 'protocol'>

/** Where mail begins, and where it ends if it cannot be delivered. */
export class Post {
  constructor(private readonly parts: PostParts) {}

  /** Returns the receivers, each once and spelled as its home spells it. */
  send(sender: AgentId, to: string[], draft: Draft<Encoded>, expiresAt?: number): string[] {
    const { expiresInMs = mailLimits.expiryMs, content = encode(undefined), ...fields } = draft
    const receivers = [...new Set(to.map(name => this.spell(name)))]
    const message = { ...fields, content, receivers }
    expiresAt ??= this.parts.clock.now() + Math.min(expiresInMs, mailLimits.longestExpiryMs)
    for (const receiver of receivers) {
      if (isHad(receiver)) {
        const reason = `${receiver} takes no mail. Use this.emit or this.finish to tell the owner.`
        this.tellFailure(sender, message, { reason, receiver, arrived: 'no' })
      } else this.enqueue(sender, receiver, { message, expiresAt })
    }
    return receivers
  }

  /** Peer names ignore letter case, so the part after the @ does too. */
  spell(name: string): string {
    return `${localNameOf(name)}@${this.parts.members.named(homeOf(name))?.name ?? homeOf(name)}`
  }

  enqueue(sender: AgentId, receiver: string, letter: Unnumbered, delayMs = 0): void {
    const { outboxes, clock, courier, store, history, residents } = this.parts
    const seq = outboxes.total(sender).lastSeq + 1
    const origin = originOf(history.start, residents.get(sender)?.hop)
    outboxes.push(sender, receiver, { ...letter, seq, origin, sentAt: clock.date() })
    store.afterCommit(() => courier.dispatch(sender, receiver, delayMs))
  }

  /** A peer cannot be slowed as an agent can, so at its limit the oldest letter gives way. */
  enqueueFromHad(receiver: string, letter: Unnumbered, delayMs = 0): void {
    const { outboxes, members, log } = this.parts
    const had = deskId(hadOf(members.self.name))
    if (outboxes.length(had, receiver) >= mailLimits.deskLetters) {
      const [oldest] = outboxes.batch(had, receiver, 1)
      if (oldest) outboxes.takeThrough(had, receiver, oldest.seq)
      if (oldest?.message) log.warn({ receiver }, 'Dropped a failure notice that could not be sent')
    }
    this.enqueue(had, receiver, letter, delayMs)
  }

  expire(sender: AgentId, receiver: string, now: number): void {
    const { outboxes } = this.parts
    const tried = outboxes.route(sender, receiver)?.tried
    const reason = `${receiver} could not be reached before the message expired.`
    this.giveUp(sender, receiver, outboxes.takeExpired(sender, receiver, now), tried, reason)
  }

  /** Gives up the letters at the front of a route. */
  fail(sender: AgentId, receiver: string, throughSeq: number, reason: string): void {
    const { outboxes } = this.parts
    const tried = outboxes.route(sender, receiver)?.tried
    this.giveUp(sender, receiver, outboxes.takeThrough(sender, receiver, throughSeq), tried, reason)
  }

  /** Tells a sender at this peer, whose inbox travels with its outbox, that a message failed. */
  tellFailure(sender: AgentId, about: Partial<Posted>, failure: DeliveryFailure): void {
    const { members, residents, inboxes, userDesk, scheduler, reporter } = this.parts
    const notice: Received = {
      ...failureNotice(nameOf(sender), about, failure),
      sender: hadOf(members.self.name),
      owner: members.self.owner,
    }
    if (isOutside(nameOf(sender))) this.parts.gateway.giveBack(about, failure)
    else if (isHad(nameOf(sender)) || childIn(about.inReplyTo) !== undefined) {
      // It was itself the news of a failure, or of a child's end.
      const text = isDesk(failure.receiver) ? undefined : unheardFailure(failure.receiver, about)
      if (text !== undefined) reporter.tellOwnerOf(failure.receiver, text)
    } else if (isDesk(nameOf(sender))) userDesk.take(notice)
    else if (residents.require(sender).ended) {
      reporter.tellOwner(sender, unheardFailure(nameOf(sender), notice) as string)
    } else if (reaches(inboxes.load(sender), mailLimits.overfullInbox)) {
      reporter.tellOwner(sender, `The inbox has no room for this failure: ${failure.reason}`)
    } else {
      inboxes.push(sender, notice)
      scheduler.wake(sender)
    }
  }

  /** Returns a message that reached an inbox to its sender, wherever that is. */
  bounce(message: Received, failure: DeliveryFailure): void {
    if (!isHad(message.sender)) this.notify(message.sender, message, failure)
  }

  notify(to: string, about: Thread, failure: DeliveryFailure): void {
    this.enqueueFromHad(to, {
      message: failureNotice(to, about, failure),
      expiresAt: this.parts.clock.now() + mailLimits.expiryMs,
    })
  }

  private giveUp(
    sender: AgentId,
    receiver: string,
    letters: Letter[],
    tried: Tried | undefined,
    reason: string,
  ): void {
    for (const { seq, message } of letters) {
      const arrived = seq <= (tried?.through ?? 0) ? 'unconfirmed' : 'no'
      if (message) this.tellFailure(sender, message, { reason, receiver, arrived })
    }
  }
}

export function answerTo({ replyWith, conversationId, protocol }: Thread): Partial<Posted> {
  return { inReplyTo: replyWith, conversationId, protocol }
}

function failureNotice(to: string, about: Thread, failure: DeliveryFailure): Posted {
  const content = encode(failure)
  return {
    ...answerTo(about),
    performative: 'failure',
    content,
    receivers: [to],
    about: failure.receiver,
  }
}
