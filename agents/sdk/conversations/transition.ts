// One event in one conversation. It does no I/O and reads no clock.
import type { Conversation } from '../../formats/conversation.ts'
import type { Message } from '../../formats/message.ts'
import { decode, encode } from '../../formats/state-codec.ts'
import { complaintAbout, isBreakdown, isFromHost, reasonOf } from './complaints.ts'
import { type Machine, role, type Talk, type Transitions, type Untyped } from './machine.ts'
import { interpret, ontologyOf, ownEntry } from './ontology.ts'
import type { Outcome } from './shape.ts'
import { Minutes, type Opened, type Sent, type Signal, type World } from './talk.ts'

export type Happening =
  | { kind: 'start'; input: unknown }
  | { kind: 'message'; message: Message }
  | { kind: 'signal'; name: string; payload: unknown }
  | { kind: 'timeout' }
  | { kind: 'failure'; reason: string }

export interface Progress<Value = string> {
  /** Absent once it has ended. */
  conversation?: Conversation<Value>
  outcome?: Outcome
  /** It entered a state, whose time starts now. */
  hasEntered: boolean
  sent: Sent<Value>[]
  opened: Opened<Value>[]
  signals: Signal<Value>[]
}

type Handlers = Transitions<Untyped, unknown>

/** The state of a conversation whose first transition has not run. */
const unstarted = ''

export function initiated(name: string, { id, machine, to, onEnd, parent }: Opened): Conversation {
  const partners = [...new Set(to)].map(partner => ({ name: partner }))
  return { ...blank(name, machine, id), partners, onEnd, parent }
}

export function responding(
  name: string,
  machine: Machine,
  { id, message }: { id: string; message: Message },
): Conversation {
  const own = blank(name, machine, id)
  return {
    ...own,
    conversationId: message.conversationId ?? id,
    partners: [{ name: message.sender }],
    protocol: message.protocol ?? own.protocol,
    ontology: own.ontology ?? ontologyOf(message),
    language: own.language ?? message.language,
  }
}

function blank(name: string, machine: Machine, id: string): Conversation {
  return {
    id,
    conversationId: id,
    role: machine[role],
    machine: name,
    state: unstarted,
    data: encode(undefined),
    partners: [],
    protocol: machine.protocol,
    ontology: machine.ontology?.name,
    language: machine.language,
  }
}

export async function advance(
  machine: Machine,
  before: Conversation,
  event: Happening,
  world: World,
): Promise<Progress> {
  const minutes = new Minutes(machine, before, world)
  const talk = minutes as Talk<Untyped, undefined>
  const handlers = handlersOf(machine, before)
  let complaints: Sent[] = []
  if (event.kind === 'start') {
    if (machine[role] === 'initiator') await machine.start(talk, event.input)
  } else if (event.kind === 'message') {
    const { sender, performative, content } = event.message
    machine.trace?.(talk, { direction: 'received', partner: sender, performative, content })
    complaints = await hear(machine, handlers, minutes, event.message)
  } else if (event.kind === 'signal') {
    await ownEntry(handlers.signals, event.name)?.(talk, event.payload)
  } else if (event.kind === 'failure') {
    minutes.fail(event.reason)
  } else {
    await handlers.timeout?.(talk)
    if (!minutes.entered && !minutes.ending) minutes.fail(silence(before))
  }
  for (const { receiver, performative, content = '' } of [...minutes.sent, ...complaints]) {
    machine.trace?.(talk, {
      direction: 'sent',
      partner: receiver,
      performative,
      content: decode(content),
    })
  }
  const progress = conclude(before, minutes)
  return { ...progress, sent: [...progress.sent, ...complaints] }
}

/** Whether the word starts such a conversation, and means nothing in this one. */
export function startsAnew(machine: Machine, open: Conversation, performative: string): boolean {
  if (machine[role] !== 'respondent' || !ownEntry(machine.start, performative)) return false
  const { on, otherwise } = handlersOf(machine, open)
  return !ownEntry(on, performative) && !otherwise
}

function handlersOf(machine: Machine, { state, machine: name }: Conversation): Handlers {
  if (state === unstarted) {
    return machine[role] === 'respondent' ? ({ on: machine.start } as Handlers) : {}
  }
  const own = ownEntry(machine.states, state)
  if (!own) throw new Error(`An open conversation is in the state "${state}", which ${name} lacks.`)
  const { always = {} } = machine
  const on = { ...always.on, ...own.on }
  return { ...always, ...own, on, signals: { ...always.signals, ...own.signals } }
}

/** Returns the complaint, if there is one to make. */
async function hear(
  machine: Machine,
  handlers: Handlers,
  minutes: Minutes,
  message: Message,
): Promise<Sent[]> {
  const { performative, replyWith, replyTo } = message
  const talk = minutes as Talk<Untyped>
  const listed = ownEntry(handlers.on, performative)
  const name = partnerOf(minutes, message)
  minutes.partner = name
  if (isBreakdown(message)) {
    if (listed) await listed(talk, message)
    else await breakDown(handlers, minutes, reasonOf(message))
    if (performative === 'sorry') unsay(minutes, name)
    return []
  }
  const handler = listed ?? handlers.otherwise
  if (!handler) {
    const expected = Object.keys(handlers.on ?? {}).join(', ') || 'no message'
    const reason = `"${performative}" does not fit this conversation, which waits for: ${expected}.`
    return complaintAbout(message, 'sorry', reason)
  }
  const reading = await interpret(machine.ontology, message)
  if ('misfit' in reading) {
    // A partner that waits for no answer has said its last word, and will not put it right.
    if (replyWith === undefined) await breakDown(handlers, minutes, reading.misfit)
    return complaintAbout(message, 'not-understood', reading.misfit)
  }
  const earlier = minutes.members.get(name)
  minutes.members.set(name, {
    name,
    replyWith: replyWith ?? earlier?.replyWith,
    replyTo: replyTo ?? earlier?.replyTo,
  })
  await handler(talk, { ...message, content: reading.content })
  return []
}

/** A host reports in the place of a partner that could not be reached. */
function partnerOf({ members }: Minutes, message: Message): string {
  if (!isFromHost(message)) return message.sender
  const receiver = String(Object(message.content).receiver)
  return [...members.values()].find(({ replyTo }) => replyTo === receiver)?.name ?? receiver
}

async function breakDown({ failed }: Handlers, minutes: Minutes, reason: string): Promise<void> {
  if (failed) {
    await failed(minutes as Talk<Untyped>, reason)
    return
  }
  minutes.drop()
  if (minutes.members.size === 0) minutes.fail(reason)
}

/** A `sorry` is never answered. */
function unsay({ sent }: Minutes, partner: string): void {
  sent.splice(0, sent.length, ...sent.filter(({ receiver }) => receiver !== partner))
}

function silence({ partners, timeoutMs, state }: Conversation): string {
  const [first, ...others] = partners
  const who = others.length > 0 ? `${first?.name} and ${others.length} more` : first?.name
  return `The conversation${who ? ` with ${who}` : ''} timed out in "${state}" after ${timeoutMs} ms.`
}

function conclude(before: Conversation, minutes: Minutes): Progress {
  const { entered, opened, signals, id } = minutes
  const isFirst = before.state === unstarted
  const ending = minutes.ending ?? (isFirst && !entered ? { result: undefined } : undefined)
  const { protocol, ontology, language, conversationId } = before
  const waitMs = entered ? entered.timeoutMs : before.timeoutMs
  const timeoutMs = waitMs === Infinity ? undefined : waitMs
  // An answer that ends it at once leaves nothing for the asker to name.
  const isNameless = ending && isFirst && before.role === 'respondent' && conversationId === id
  // A first message that cannot arrive in time should not arrive at all.
  const isUrgent = isFirst && before.role === 'initiator' && timeoutMs !== undefined
  const thread = {
    ...{ protocol, ontology, language },
    ...(!isNameless && { conversationId }),
    ...(!ending && { replyWith: id }),
    ...(isUrgent && { replyBy: minutes.now + timeoutMs, expiresInMs: timeoutMs }),
  }
  const sent = minutes.sent.map(draft => ({ ...thread, ...draft }))
  const deeds = { sent, opened, signals, hasEntered: entered !== undefined }
  if (ending) return { ...deeds, outcome: { id, ...ending } }
  const conversation = {
    ...before,
    state: entered?.state ?? before.state,
    data: encode(minutes.data, 'talk.data'),
    partners: [...minutes.members.values()],
    timeoutMs,
  }
  return { ...deeds, conversation }
}
