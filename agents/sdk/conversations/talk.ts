// What one transition asks for, written down and not yet done.
import { type Conversation, defaultTimeoutMs, type Partner } from '../../formats/conversation.ts'
import type { Draft } from '../../formats/message.ts'
import { decode, encode } from '../../formats/state-codec.ts'
import type { Encoded } from '../../formats/turn.ts'
import type { Deadline } from '../turn-link.ts'
import { isMachine, type Machine, role } from './machine.ts'
import { ownEntry } from './ontology.ts'

/** All that a transition can know besides its own conversation. */
export interface World {
  agent: unknown
  now: number
  newId(): string
  /** A full name as its home spells it, which is how its mail is signed. */
  spell(name: string): string
}

export interface Opened<Value = Encoded> {
  id: string
  machine: Machine
  to: string[]
  input: Value
  onEnd?: string | undefined
  parent?: string
}

export interface Signal<Value = Encoded> {
  to: string | Machine
  name: string
  payload: Value
}

export type Sent<Value = Encoded> = Draft<Value> & { receiver: string }
export type Ending = { result: unknown } | { error: string }

interface AnyOpening {
  to: string | readonly string[]
  input?: unknown
  onEnd?: string
}

export function openingOf(id: string, machine: unknown, opening: AnyOpening): Opened {
  if (!isMachine(machine) || machine[role] !== 'initiator') {
    throw new TypeError('converse needs a machine that `initiator` made.')
  }
  if (opening?.to === undefined) throw new TypeError('converse needs { to }, the partners.')
  const { to, input, onEnd } = opening
  return { id, machine, to: [to].flat(), input: encode(input, 'input'), onEnd }
}

export function signalOf(to: unknown, name: PropertyKey, payload: unknown): Signal {
  if (typeof to !== 'string' && !isMachine(to)) {
    throw new TypeError("signal needs a conversation's id, or a machine.")
  }
  return { to, name: String(name), payload: encode(payload, 'payload') }
}

/** The `Talk` of one transition. */
export class Minutes {
  readonly id: string
  readonly agent: unknown
  readonly now: number
  data: unknown
  partner: string
  readonly sent: Sent[] = []
  readonly opened: Opened[] = []
  readonly signals: Signal[] = []
  readonly members: Map<string, Partner>
  entered: { state: string; timeoutMs: number } | undefined
  ending: Ending | undefined

  constructor(
    private readonly machine: Machine,
    private readonly before: Conversation,
    private readonly world: World,
  ) {
    this.id = before.id
    this.agent = world.agent
    this.now = world.now
    this.data = decode(before.data)
    this.members = new Map(before.partners.map(partner => [partner.name, partner]))
    this.partner = before.partners[0]?.name ?? ''
  }

  get partners(): string[] {
    return [...this.members.keys()]
  }

  send(draft: Draft, to: string | readonly string[] = this.partners): void {
    const content = encode(draft.content, 'content')
    for (const name of new Set([to].flat().map(this.world.spell))) {
      this.admit(name)
      const { replyTo = name, replyWith } = this.members.get(name) as Partner
      const thread = replyWith === undefined ? {} : { inReplyTo: replyWith }
      this.sent.push({ ...thread, ...draft, content, receiver: replyTo })
    }
  }

  reply(draft: Draft): void {
    this.send(draft, this.partner)
  }

  admit(partner: string): void {
    const name = this.world.spell(partner)
    if (this.members.has(name)) return
    if (this.before.role === 'respondent' && name !== this.before.partners[0]?.name) {
      throw new Error(
        `A respondent talks only to the agent that started it. Use talk.converse for ${name}.`,
      )
    }
    this.members.set(name, { name })
  }

  drop(partner = this.partner): void {
    this.members.delete(this.world.spell(partner))
  }

  enter(state: string, data?: unknown, options?: Deadline): void {
    const waiting = ownEntry(this.machine.states, state)
    if (!waiting) {
      const known = Object.keys(this.machine.states ?? {}).join(', ') || 'none'
      throw new TypeError(`${this.before.machine} has no state "${state}". It has: ${known}.`)
    }
    const timeoutMs = options?.timeoutMs ?? waiting.timeoutMs ?? defaultTimeoutMs
    if (typeof timeoutMs !== 'number' || !(timeoutMs >= 0)) {
      throw new RangeError(`The timeoutMs of "${state}" must be 0 or more, but is ${timeoutMs}.`)
    }
    this.decide()
    this.entered = { state, timeoutMs: Math.ceil(timeoutMs) }
    this.data = data
  }

  end(result?: unknown): void {
    this.decide()
    this.ending = { result }
  }

  fail(reason: string): void {
    this.decide()
    this.ending = { error: String(reason) }
  }

  converse(machine: unknown, opening: AnyOpening): string {
    const id = this.world.newId()
    this.opened.push({ ...openingOf(id, machine, opening), parent: this.id })
    return id
  }

  signal(to: unknown, name: string, payload?: unknown): void {
    this.signals.push(signalOf(to, name, payload))
  }

  private decide(): void {
    if (!this.entered && !this.ending) return
    throw new Error(
      'A transition calls only one of talk.enter, talk.end and talk.fail. Return after the first.',
    )
  }
}
