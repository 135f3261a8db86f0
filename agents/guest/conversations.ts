import { type Conversation, conversationPrefix, timeUp } from '../formats/conversation.ts'
import type { Message } from '../formats/message.ts'
import { homeOf, localNameOf } from '../formats/names.ts'
import { decode } from '../formats/state-codec.ts'
import type { Effect, TurnInput } from '../formats/turn.ts'
import { complaintAbout, isFromHost } from '../sdk/conversations/complaints.ts'
import type { Machine } from '../sdk/conversations/machine.ts'
import type { Outcome } from '../sdk/conversations/shape.ts'
import { type Opened, type Sent, type Signal, signalOf } from '../sdk/conversations/talk.ts'
import {
  advance,
  type Happening,
  initiated,
  responding,
  startsAnew,
} from '../sdk/conversations/transition.ts'
import type { TurnConversations } from '../sdk/turn-link.ts'
import { type Agent, hasMethod } from './agent-class.ts'
import * as check from './arguments.ts'
import { OpenConversations } from './open-conversations.ts'
import { Repertoire } from './repertoire.ts'
import type { ServiceCalls } from './service-calls.ts'

/** Runs the transitions of one turn, each to its end before the next begins. */
export class Conversations implements TurnConversations {
  private readonly repertoire: Repertoire
  private readonly touched: OpenConversations
  private readonly idPrefix: string
  private tasks: (() => unknown)[] = []
  private ids = 0

  constructor(
    readonly agent: Agent,
    private readonly input: TurnInput,
    private readonly effects: Effect[],
    calls: ServiceCalls,
  ) {
    this.repertoire = new Repertoire(agent)
    this.touched = new OpenConversations(calls)
    this.idPrefix = `${conversationPrefix}${homeOf(input.name)}/${input.processId}/`
  }

  get now(): number {
    return this.input.now
  }

  /** The time tells apart the turns that a recovered or restored agent takes again. */
  newId(): string {
    const { counts, now } = this.input
    return `${this.idPrefix}${counts.turns}.${++this.ids}.${Math.floor(now).toString(36)}`
  }

  readonly spell = (name: string): string => {
    const home = homeOf(check.partner(name)).toLowerCase()
    const peer = this.input.peers.find(peer => peer.name.toLowerCase() === home)
    return peer ? `${localNameOf(name)}@${peer.name}` : name
  }

  open(opening: Opened): void {
    const { machine, onEnd, parent } = opening
    if (onEnd !== undefined && parent === undefined && !hasMethod(this.agent, onEnd)) {
      throw new TypeError(`onEnd must name one of this agent's methods, but is "${onEnd}".`)
    }
    const to = opening.to.map(this.spell)
    const conversation = initiated(this.repertoire.nameOf(machine), { ...opening, to })
    this.tasks.push(() => this.run(conversation, { kind: 'start', input: decode(opening.input) }))
  }

  signal({ to, name, payload }: Signal): void {
    const machine = typeof to === 'string' ? undefined : this.repertoire.nameOf(to)
    this.tasks.push(async () => {
      for (const id of machine === undefined ? [String(to)] : await this.touched.idsOf(machine)) {
        const conversation = await this.touched.get(id)
        if (!conversation) continue
        await this.run(conversation, { kind: 'signal', name, payload: decode(payload) })
      }
    })
  }

  async dataOf(machine: Machine): Promise<unknown[]> {
    const ids = await this.touched.idsOf(this.repertoire.nameOf(machine))
    const open = await Promise.all(ids.map(id => this.touched.get(id)))
    return open.flatMap(conversation => (conversation ? [decode(conversation.data)] : []))
  }

  /** Returns false if the message is none of the conversations' business. */
  async hear(message: Message): Promise<boolean> {
    const { conversation, name } = this.input
    if (conversation && !this.isFreshStart(conversation, message)) {
      this.touched.take(conversation)
      await this.run(conversation, happeningOf(message))
      return true
    }
    if (isTimeUp(message)) return true
    const isOwn = (tag?: string): boolean => tag?.startsWith(this.idPrefix) ?? false
    const isToItself = message.sender === name && message.inReplyTo === undefined
    const isLate = !conversation && (isOwn(message.conversationId) || isOwn(message.inReplyTo))
    if (isLate && !isToItself && !isFromHost(message)) {
      const reason = `${name} has no such conversation with ${message.sender}. It may have ended.`
      this.post(complaintAbout(message, 'sorry', reason))
      return true
    }
    const respondent = await this.repertoire.respondentTo(message)
    if (respondent) {
      const opened = responding(...respondent, { id: this.newId(), message })
      await this.run(opened, { kind: 'message', message })
      return true
    }
    const isForOthers = hasMethod(this.agent, 'onMessage') || message.performative === 'failure'
    if (this.repertoire.isEmpty || isForOthers) return false
    this.post(complaintAbout(message, 'sorry', this.whyUnknown(message)))
    return true
  }

  /** Carries out what was asked for, and what that asks for in turn. */
  async settle(): Promise<void> {
    while (this.tasks.length > 0) {
      const { tasks } = this
      this.tasks = []
      for (const task of tasks) await task()
    }
  }

  end(): void {
    if (this.tasks.length > 0) {
      throw new Error('converse or signal was called after its method had returned. Add an await.')
    }
    for (const effect of this.touched.effects()) this.effects.push(effect)
  }

  /** Programs often give all their requests one `conversationId`, and do not wait in between. */
  private isFreshStart(open: Conversation, { performative, inReplyTo }: Message): boolean {
    return (
      inReplyTo === undefined && startsAnew(this.repertoire.named(open.machine), open, performative)
    )
  }

  private async run(before: Conversation, event: Happening): Promise<void> {
    const progress = await advance(this.repertoire.named(before.machine), before, event, this)
    this.touched.set(before.id, progress.conversation, progress.hasEntered)
    this.post(progress.sent)
    for (const opening of progress.opened) this.open(opening)
    for (const signal of progress.signals) this.signal(signal)
    if (progress.outcome) this.report(before, progress.outcome)
  }

  private report({ onEnd, parent }: Conversation, outcome: Outcome): void {
    if (onEnd === undefined) return
    if (parent !== undefined) this.signal(signalOf(parent, onEnd, outcome))
    else
      this.tasks.push(() => Reflect.apply(this.agent[onEnd] as () => void, this.agent, [outcome]))
  }

  private post(sent: Sent[]): void {
    for (const { receiver, content, ...fields } of sent) {
      const draft = { ...check.encodedDraft('send', fields), content }
      this.effects.push({ kind: 'send', to: [receiver], draft })
    }
  }

  private whyUnknown({ performative, protocol }: Message): string {
    const { openers } = this.repertoire
    const within = protocol === undefined ? '' : ` in the protocol "${protocol}"`
    const hint = openers.length > 0 ? ` Its conversations start with: ${openers.join(', ')}.` : ''
    return `${this.input.name} has no conversation that starts with "${performative}"${within}.${hint}`
  }
}

function isTimeUp(message: Message): boolean {
  return message.performative === timeUp && isFromHost(message)
}

function happeningOf(message: Message): Happening {
  if (!isTimeUp(message)) return { kind: 'message', message }
  const { content } = message
  return typeof content === 'string' ? { kind: 'failure', reason: content } : { kind: 'timeout' }
}
