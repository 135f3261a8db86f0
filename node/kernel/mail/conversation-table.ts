import type { Conversation } from '../../../agents/formats/conversation.ts'
import { Maps } from '../../platform/store/maps.ts'
import type { Store } from '../../platform/store/store.ts'
import { keyOf, Table } from '../../platform/store/table.ts'
import type { AgentId } from '../persistence/resident.ts'
import { sizeOf } from './letter.ts'
import { isTalk, type Talk, type Wait } from './waits.ts'

const never = Number.MAX_SAFE_INTEGER

/** Each open conversation is a record of its own, so that a turn pays only for those it touches. */
export class ConversationTable {
  private readonly open: Maps<Wait>
  /** A respondent's id, by its partner and the name that the partner gave the conversation. */
  private readonly threads: Table<string>
  private readonly byMachine: Maps<true>

  constructor(store: Store) {
    // Homes hold their open asks under this name.
    this.open = new Maps(store, 'question')
    this.threads = new Table(store, 'conversation-thread')
    this.byMachine = new Maps(store, 'conversation-machine')
  }

  count(agent: AgentId): number {
    return this.open.size(agent)
  }

  get(agent: AgentId, id: string): Wait | undefined {
    return this.open.get(agent, id)
  }

  talk(agent: AgentId, id: string | undefined): Talk | undefined {
    const wait = id === undefined ? undefined : this.get(agent, id)
    return wait && isTalk(wait) ? wait : undefined
  }

  respondingTo(agent: AgentId, partner: string, conversationId: string): Talk | undefined {
    return this.talk(agent, this.threads.get(keyOf(agent, partner, conversationId)))
  }

  /** The oldest first. */
  ofMachine(agent: AgentId, machine: string): Talk[] {
    const ids = this.byMachine.keys(keyOf(agent, machine))
    return ids.flatMap(id => this.talk(agent, id) ?? []).sort((one, other) => one.turn - other.turn)
  }

  agentsDueBy(time: number): AsyncIterable<AgentId> {
    return this.open.namesWithRankUpTo(time)
  }

  nextDue(agent: AgentId): { id: string; deadline: number } | undefined {
    const first = this.open.first(agent)
    return first && first.rank !== never ? { id: first.key, deadline: first.rank } : undefined
  }

  entries(agent: AgentId): [string, Wait][] {
    return this.open.entries(agent)
  }

  /** For an `ask`, or a change of deadline. */
  put(agent: AgentId, id: string, wait: Wait): void {
    this.open.put(agent, id, wait, wait.deadline ?? never)
  }

  /** Returns by how many bytes it grew. */
  putTalk(agent: AgentId, talk: Talk, earlier: Talk | undefined): number {
    const { id, machine } = talk.conversation
    const [thread, earlierThread] = [talk, earlier].map(one => threadOf(agent, one?.conversation))
    if (earlierThread !== undefined && earlierThread !== thread) this.dropThread(earlierThread, id)
    if (thread !== undefined && earlierThread !== thread) this.threads.put(thread, id)
    if (earlier?.conversation.machine !== machine) {
      if (earlier) this.byMachine.delete(keyOf(agent, earlier.conversation.machine), id)
      this.byMachine.put(keyOf(agent, machine), id, true, talk.turn)
    }
    this.put(agent, id, talk)
    return sizeOf(talk) - sizeOf(earlier ?? {})
  }

  delete(agent: AgentId, id: string, wait: Wait): void {
    this.open.delete(agent, id)
    this.unindex(agent, id, wait)
  }

  clear(agent: AgentId): void {
    for (const [id, wait] of this.entries(agent)) this.unindex(agent, id, wait)
    this.open.clear(agent)
  }

  /** A later conversation may have taken it over. */
  private dropThread(thread: string, id: string): void {
    if (this.threads.get(thread) === id) this.threads.delete(thread)
  }

  private unindex(agent: AgentId, id: string, wait: Wait): void {
    if (!isTalk(wait)) return
    const thread = threadOf(agent, wait.conversation)
    if (thread !== undefined) this.dropThread(thread, id)
    this.byMachine.delete(keyOf(agent, wait.conversation.machine), id)
  }
}

function threadOf(agent: AgentId, conversation: Conversation | undefined): string | undefined {
  const partner = conversation?.partners[0]
  if (conversation?.role !== 'respondent' || !partner) return undefined
  return keyOf(agent, partner.name, conversation.conversationId)
}
