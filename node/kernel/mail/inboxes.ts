import { z } from 'zod'
import { countSchema } from '../../../crypto/packing.ts'
import { mailLimits } from '../../limits.ts'
import type { Members } from '../../network/membership/members.ts'
import { Maps } from '../../platform/store/maps.ts'
import { Queues, type Total } from '../../platform/store/queues.ts'
import type { Store } from '../../platform/store/store.ts'
import { Table } from '../../platform/store/table.ts'
import type { Activity } from '../base/activity.ts'
import { Hook } from '../base/hook.ts'
import type { PeerClock } from '../base/peer-clock.ts'
import { isOutside } from '../persistence/outsiders.ts'
import { type AgentId, idOf } from '../persistence/resident.ts'
import type { Residents } from '../persistence/residents.ts'
import type { Policy } from '../security/policy.ts'
import { trustIn } from '../security/trust.ts'
import { admit, type Mark, markSchema, takenAfter } from './filter.ts'
import {
  carried,
  type Letter,
  type Load,
  type Received,
  reaches,
  receivedFrom,
  receivedSchema,
  type Sender,
  sizeOf,
} from './letter.ts'

export interface InboxesParts {
  store: Store
  clock: PeerClock
  members: Members
  policy: Policy
  tap: { message(receiver: AgentId, message: Received): void } | undefined
  activity: Activity
  residents: Residents
  conversations: { askedBy(agent: AgentId, message: Received): string | undefined }
  journeyAnswers: { take(id: AgentId, message: Received): void }
}

const tallySchema = z.object({
  /** How many messages the inbox has ever taken. */
  received: countSchema,
  /** The filter has dropped marks for letters that were taken up to this time. */
  forgottenThrough: z.number().optional(),
})

type Tally = z.infer<typeof tallySchema>

export const packedInboxSchema = z.object({
  tally: tallySchema,
  messages: z.array(receivedSchema),
  marks: z.array(z.tuple([z.string(), markSchema])),
})

type PackedInbox = z.infer<typeof packedInboxSchema>

/** Letters up to `through` are dealt with. If `forgotten`, they were refused as possible repeats. */
export interface Intake {
  through: number
  forgotten: boolean
}

/** Mail that has arrived and waits for its turn, with the filter that keeps repeats out. */
export class Inboxes {
  /** Each fires once its write has succeeded. */
  readonly shrunk = new Hook<[id: AgentId, count: number]>()
  readonly cleared = new Hook<[id: AgentId]>()
  private readonly tallies: Table<Tally>
  private readonly messages: Queues<Received>
  private readonly marks: Maps<Mark>

  constructor(private readonly parts: InboxesParts) {
    this.tallies = new Table(parts.store, 'inbox')
    this.messages = new Queues(parts.store, 'message', sizeOf)
    this.marks = new Maps(parts.store, 'mark')
  }

  load(id: AgentId): Load {
    const { head, tail, bytes } = this.messages.span(id)
    return { letters: tail - head, bytes }
  }

  /** Those with unread mail. */
  receivers(): AsyncIterable<AgentId> {
    return this.messages.names()
  }

  totalOfAll(): Promise<Total> {
    return this.messages.total()
  }

  first(id: AgentId): Received | undefined {
    return this.messages.first(id)
  }

  waiting(id: AgentId): Iterable<Received> {
    return this.messages.from(id)
  }

  shift(id: AgentId): Received | undefined {
    this.parts.store.afterCommit(() => this.shrunk.emit(id, 1))
    return this.messages.shift(id)
  }

  drop(id: AgentId, count: number): void {
    this.messages.shiftWhile(id, (_, taken) => taken < count)
    this.parts.store.afterCommit(() => this.shrunk.emit(id, count))
  }

  /** Messages are numbered as they come, so this is also the number of the last one read. */
  readCount(id: AgentId): number {
    return this.tally(id).received - this.load(id).letters
  }

  lastNumberOf(id: AgentId, sender: AgentId): number {
    return this.marks.get(id, sender)?.number ?? 0
  }

  /** For what the host itself tells an agent, which passes no filter. */
  push(id: AgentId, message: Received): void {
    this.parts.activity.messages++
    this.parts.tap?.message(id, message)
    const routed = message.visited ? message : { ...message, visited: [] }
    if (this.answersJourney(id, message)) {
      this.parts.journeyAnswers.take(id, routed)
      return
    }
    const tally = this.tally(id)
    this.tallies.put(id, { ...tally, received: tally.received + 1 })
    this.messages.push(id, routed)
  }

  /**
   * Takes as many letters from the front of a batch as there is room for. `triedMsAgo` is set if
   * its sender has offered it before, and had no answer.
   */
  accept(id: AgentId, sender: Sender, letters: Letter[], triedMsAgo?: number): Intake {
    const now = this.parts.clock.now()
    const { forgottenThrough = -Infinity } = this.tally(id)
    // The sender's dates prove nothing, so either all of the batch may have come before, or none.
    const mayBeForgotten =
      triedMsAgo !== undefined && now - triedMsAgo - mailLimits.filterMarginMs <= forgottenThrough
    const before = this.marks.get(id, idOf(sender))
    const admitted = admit(before, sender, letters, mayBeForgotten ? Infinity : -Infinity)
    if (admitted.forgotten) return admitted
    let { through } = admitted
    let number = before?.number ?? 0
    let count = letters.length - admitted.fresh.length
    for (const { seq, message } of admitted.fresh) {
      const received = message && this.confined(id, receivedFrom(sender, message))
      const isAnswer = received && this.answersJourney(id, received)
      if (!isAnswer && !this.hasRoom(id, number)) break
      if (received) this.push(id, received)
      if (!isAnswer) number = this.tally(id).received
      count++
      through = seq
    }
    if (through > admitted.through) {
      const mark = { ...takenAfter(before, sender, letters.slice(0, count)), number, takenAt: now }
      this.marks.put(id, idOf(sender), mark, now)
      if (!before) this.trimFilter(id)
    }
    return { through, forgotten: false }
  }

  pack(id: AgentId): PackedInbox {
    const messages = [...this.messages.from(id)]
    return { tally: this.tally(id), messages, marks: this.marks.entries(id) }
  }

  unpack(id: AgentId, { tally, messages, marks }: PackedInbox, shiftMs: number): void {
    const forgottenThrough = tally.forgottenThrough && tally.forgottenThrough + shiftMs
    if (tally.received > 0) this.tallies.put(id, { ...tally, forgottenThrough })
    for (const message of messages) this.messages.push(id, carried(message))
    for (const [sender, mark] of marks) {
      const takenAt = (mark.takenAt ?? mark.sentAt) + shiftMs
      this.marks.put(id, sender, { ...mark, takenAt }, takenAt)
    }
  }

  clear(id: AgentId): void {
    if (this.tallies.has(id)) this.tallies.delete(id)
    this.messages.clear(id)
    this.marks.clear(id)
    this.parts.store.afterCommit(() => this.cleared.emit(id))
  }

  /** Such mail passes the inbox, which a journey reads only when its body receives. */
  private answersJourney(id: AgentId, message: Received): boolean {
    if (message.inReplyTo === undefined || !this.parts.residents.get(id)?.isJourney) return false
    return this.parts.conversations.askedBy(id, message) !== undefined
  }

  private tally(id: AgentId): Tally {
    return this.tallies.get(id) ?? { received: 0 }
  }

  /** A built-in agent writes as the peer's owner, so a guest must not choose whom it writes to. */
  private confined(id: AgentId, message: Received): Received {
    if (message.replyTo === undefined) return message
    const { replyTo, ...plain } = message
    const isConfined =
      this.parts.residents.get(id)?.stationary &&
      trustIn(this.parts, message.owner, message.visited ?? []).level === 'guest'
    // The gateway lets an outsider name only its own platform.
    return isConfined && !isOutside(message.sender) ? plain : message
  }

  /** A crowded inbox takes a sender's next message only once it has read their last one. */
  private hasRoom(id: AgentId, lastNumber: number): boolean {
    const load = this.load(id)
    if (!reaches(load, mailLimits.crowdedInbox)) return true
    return !reaches(load, mailLimits.fullInbox) && lastNumber <= this.readCount(id)
  }

  private trimFilter(id: AgentId): void {
    const tooOld = this.parts.clock.now() - mailLimits.filterAgeMs
    for (let oldest = this.marks.first(id); oldest; oldest = this.marks.first(id)) {
      if (oldest.rank > tooOld && this.marks.size(id) <= mailLimits.filterSenders) return
      this.marks.delete(id, oldest.key)
      const tally = this.tally(id)
      const forgottenThrough = Math.max(oldest.rank, tally.forgottenThrough ?? oldest.rank)
      this.tallies.put(id, { ...tally, forgottenThrough })
    }
  }
}
