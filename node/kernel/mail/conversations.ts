import {
  type Conversation,
  conversationPrefix,
  defaultTimeoutMs,
  timeUp,
} from '../../../agents/formats/conversation.ts'
import { encode } from '../../../agents/formats/state-codec.ts'
import type { Effect } from '../../../agents/formats/turn.ts'
import { AreError } from '../../errors.ts'
import { agentLimits, MiB } from '../../limits.ts'
import type { Members } from '../../network/membership/members.ts'
import type { Store } from '../../platform/store/store.ts'
import type { PeerClock } from '../base/peer-clock.ts'
import { hadOf, isHad } from '../persistence/desks.ts'
import { type AgentId, nameOf } from '../persistence/resident.ts'
import type { Residents } from '../persistence/residents.ts'
import { answererOf, askOf, askPrefix, isTimeUp, talkOf } from './awaited.ts'
import { childIn, waitFor } from './child-ends.ts'
import { ConversationTable } from './conversation-table.ts'
import type { Inboxes } from './inboxes.ts'
import { type Received, sizeOf } from './letter.ts'
import type { Post } from './post.ts'
import { type Ask, isTalk, type Talk } from './waits.ts'

export interface ConversationsParts {
  store: Store
  clock: PeerClock
  members: Members
  residents: Residents
  inboxes: Inboxes
  post: Post
}

interface Packed {
  questions: [string, Ask][]
  conversations?: Talk[] | undefined
}

/** All that agents wait for from each other: who may answer, and until when. */
export class Conversations {
  readonly table: ConversationTable

  constructor(private readonly parts: ConversationsParts) {
    this.table = new ConversationTable(parts.store)
  }

  /** Every receiver leads to exactly one call of the method. */
  ask(agent: AgentId, ask: Effect & { kind: 'ask' }): void {
    const { residents, post, clock } = this.parts
    const { born, epoch } = residents.require(agent)
    this.checkRoom(agent)
    const { method, content, timeoutMs = defaultTimeoutMs } = ask
    const replyWith = `${askPrefix}${born}.${epoch}.${ask.id}`
    const deadline = clock.now() + timeoutMs
    const draft = { performative: 'request', content, replyWith, replyBy: deadline }
    const waiting = post.send(agent, ask.to, draft, deadline)
    this.table.put(agent, replyWith, { method, waiting, timeoutMs, deadline })
  }

  awaitChild(agent: AgentId, child: string, method: string): void {
    this.checkRoom(agent)
    this.table.put(agent, waitFor(child), { method, waiting: [], timeoutMs: 0 })
  }

  awaitedChildren(agent: AgentId): string[] {
    return this.table.entries(agent).flatMap(([id]) => childIn(id) ?? [])
  }

  wait(agent: AgentId, { conversation, hasEntered }: Effect & { kind: 'wait' }): void {
    const { residents, clock } = this.parts
    const earlier = this.table.talk(agent, conversation.id)
    if (!earlier) this.checkRoom(agent)
    const { timeoutMs } = conversation
    const fresh = timeoutMs === undefined ? undefined : clock.now() + timeoutMs
    const turn = earlier?.turn ?? residents.require(agent).counts.turns
    const deadline = hasEntered ? fresh : earlier?.deadline
    const failedTimeouts = hasEntered ? undefined : earlier?.failedTimeouts
    const talk: Talk = { version: 1, conversation, turn, deadline }
    if (failedTimeouts !== undefined) talk.failedTimeouts = failedTimeouts
    if (
      this.grow(agent, this.table.putTalk(agent, talk, earlier)) > agentLimits.conversationBytes
    ) {
      const message = `The open conversations of ${nameOf(agent)} would hold over ${agentLimits.conversationBytes / MiB} MiB, which is the limit. Keep less in their data.`
      throw new AreError('conflict', message)
    }
  }

  close(agent: AgentId, id: string): void {
    const talk = this.table.talk(agent, id)
    if (!talk) return
    this.table.delete(agent, id, talk)
    this.grow(agent, -sizeOf(talk))
  }

  /** What a turn asks for when it signals: one conversation by its id, or all of a machine's. */
  read(agent: AgentId, which: string, key: string): Conversation[] {
    const talks = which === 'all' ? this.table.ofMachine(agent, key) : [this.table.talk(agent, key)]
    return talks.flatMap(talk => talk?.conversation ?? [])
  }

  /** Queues notices for what is overdue, behind any answer that is already in the inbox. */
  lapse(agent: AgentId, now: number): void {
    const { table } = this
    for (let due = table.nextDue(agent); due && due.deadline <= now; due = table.nextDue(agent)) {
      const wait = table.get(agent, due.id) as Ask | Talk
      table.put(agent, due.id, { ...wait, deadline: undefined })
      if (isTalk(wait)) this.tellTimeIsUp(agent, wait, now)
      else this.tellOfSilence(agent, due.id, wait, now)
    }
  }

  /** If the message was a timeout, its conversation would now wait for ever. */
  turnFailed(agent: AgentId, message: Received): void {
    const talk = isTimeUp(message) ? talkOf(this.table, agent, message) : undefined
    if (!talk) return
    const { tries, pauseMs } = agentLimits.failedTimeout
    const failedTimeouts = (talk.failedTimeouts ?? 0) + 1
    if (failedTimeouts > tries) {
      // Even the turn that only reports the end has failed.
      this.close(agent, talk.conversation.id)
      return
    }
    const deadline = this.parts.clock.now() + (failedTimeouts < tries ? pauseMs : 0)
    this.grow(agent, this.table.putTalk(agent, { ...talk, failedTimeouts, deadline }, talk))
  }

  /** The method of the `ask` that the message answers. */
  askedBy(agent: AgentId, message: Received): string | undefined {
    return askOf(this.table, agent, message)?.method
  }

  /** Whether the time is up for the `ask` that the message answers. */
  isOverdue(agent: AgentId, message: Received): boolean {
    return (askOf(this.table, agent, message)?.deadline ?? 0) <= this.parts.clock.now()
  }

  of(agent: AgentId, message: Received): Conversation | undefined {
    return talkOf(this.table, agent, message)?.conversation
  }

  /** A host's notice for something that is no longer waited for. */
  isSpent(agent: AgentId, message: Received): boolean {
    const { sender, inReplyTo = '' } = message
    const isNotice =
      childIn(inReplyTo) !== undefined ||
      (isHad(sender) && [askPrefix, conversationPrefix].some(start => inReplyTo.startsWith(start)))
    return isNotice && !this.askedBy(agent, message) && !this.of(agent, message)
  }

  /** Strikes the sender off the `ask` that it has answered. */
  answered(agent: AgentId, message: Received): void {
    const { inReplyTo = '' } = message
    const ask = this.table.get(agent, inReplyTo)
    if (!ask || isTalk(ask)) return
    const waiting = ask.waiting.filter(receiver => receiver !== answererOf(message))
    if (waiting.length > 0) this.table.put(agent, inReplyTo, { ...ask, waiting })
    else this.table.delete(agent, inReplyTo, ask)
  }

  /** For an agent that ends. The failures go in its own name, so that they follow its last words. */
  abandon(agent: AgentId): void {
    const receiver = nameOf(agent)
    const reason = `${receiver} ended in the middle of the conversation.`
    const content = encode({ reason, receiver, arrived: 'yes' })
    for (const { conversation } of this.pack(agent).conversations ?? []) {
      const { conversationId, protocol, partners } = conversation
      for (const { name, replyTo = name, replyWith: inReplyTo } of partners) {
        const draft = { performative: 'failure', content, conversationId, protocol, inReplyTo }
        this.parts.post.send(agent, [replyTo], draft)
      }
    }
    this.clear(agent)
  }

  pack(agent: AgentId): Packed {
    const questions: [string, Ask][] = []
    const talks: Talk[] = []
    for (const [id, wait] of this.table.entries(agent)) {
      if (isTalk(wait)) talks.push(wait)
      else questions.push([id, wait])
    }
    return talks.length > 0 ? { questions, conversations: talks } : { questions }
  }

  unpack(agent: AgentId, { questions, conversations = [] }: Packed, shiftMs: number): void {
    const shifted = <Wait extends Ask | Talk>(wait: Wait): Wait =>
      wait.deadline === undefined ? wait : { ...wait, deadline: wait.deadline + shiftMs }
    for (const [id, ask] of questions) this.table.put(agent, id, shifted(ask))
    let bytes = 0
    const oldestFirst = conversations.toSorted((one, other) => one.turn - other.turn)
    for (const talk of oldestFirst) bytes += this.table.putTalk(agent, shifted(talk), undefined)
    if (bytes > 0) this.grow(agent, bytes)
  }

  clear(agent: AgentId): void {
    this.table.clear(agent)
  }

  private checkRoom(agent: AgentId): void {
    if (this.table.count(agent) < agentLimits.conversations) return
    const message = `${nameOf(agent)} has ${agentLimits.conversations} conversations, questions and awaited children open, which is the limit. Wait for some to end.`
    throw new AreError('conflict', message)
  }

  /** Returns the new total. It lies in the agent's record, which every turn reads anyway. */
  private grow(agent: AgentId, bytes: number): number {
    const conversationBytes = (this.parts.residents.require(agent).conversationBytes ?? 0) + bytes
    if (bytes !== 0) this.parts.residents.patch(agent, { conversationBytes })
    return conversationBytes
  }

  private tellOfSilence(agent: AgentId, replyWith: string, ask: Ask, now: number): void {
    for (const receiver of ask.waiting) {
      // A request that is still in the outbox expires here, and that more exact failure comes first.
      this.parts.post.expire(agent, receiver, now)
      const reason = `${receiver} did not answer within ${ask.timeoutMs} ms.`
      this.parts.post.tellFailure(agent, { replyWith }, { reason, receiver, arrived: 'yes' })
    }
  }

  private tellTimeIsUp(agent: AgentId, talk: Talk, now: number): void {
    const { post, inboxes, members } = this.parts
    const { id, partners, state } = talk.conversation
    const { tries } = agentLimits.failedTimeout
    const isHopeless = (talk.failedTimeouts ?? 0) >= tries
    const reason = `The timeout of "${state}" failed ${tries} times. \`are logs ${nameOf(agent)}\` says why.`
    for (const { name } of partners) post.expire(agent, name, now)
    inboxes.push(agent, {
      performative: timeUp,
      content: encode(isHopeless ? reason : undefined),
      inReplyTo: id,
      sender: hadOf(members.self.name),
      receivers: [nameOf(agent)],
      owner: members.self.owner,
    })
  }
}
