// A machine without a peer, for its author's tests.
import type { Conversation } from '../../formats/conversation.ts'
import type { Message } from '../../formats/message.ts'
import { decode, encode } from '../../formats/state-codec.ts'
import type { Initiator, Machine, Respondent } from './machine.ts'
import type { AgentOf, InputOf } from './shape.ts'
import { openingOf } from './talk.ts'
import { advance, type Happening, initiated, type Progress, responding } from './transition.ts'

type Step = Progress<unknown>

type Stimulus<S> =
  | { to: string | readonly string[]; input?: InputOf<S> }
  | { message: Pick<Message, 'sender' | 'performative'> & Partial<Message> }
  | { signal: string; payload?: unknown }
  | { timeout: true }

interface Setting<S> {
  agent?: AgentOf<S>
  now?: number
  /** Names the conversations that the step begins. The default counts up. */
  newId?(): string
}

let lastId = 0

/**
 * Runs one transition and returns what it would do. `before` is the `conversation` of the last step,
 * or `undefined` to begin. Nothing is changed, except what the transition does to `agent`.
 */
export async function step<S>(
  machine: Initiator<S> | Respondent<S>,
  before: Conversation<unknown> | undefined,
  stimulus: Stimulus<NoInfer<S>>,
  { agent, now = 0, newId = () => `talk-${++lastId}` }: Setting<NoInfer<S>> = {},
): Promise<Step> {
  const untyped = machine as unknown as Machine
  const event = happeningOf(stimulus)
  let stored: Conversation
  if (before) stored = { ...before, data: encode(before.data) }
  else if ('to' in stimulus) stored = initiated('machine', openingOf(newId(), machine, stimulus))
  else if (event.kind === 'message')
    stored = responding('machine', untyped, { id: newId(), message: event.message })
  else throw new TypeError('A conversation begins with { to, input } or with { message }.')

  const world = { agent, now, newId, spell: (name: string) => name }
  const { conversation, sent, opened, signals, ...rest } = await advance(
    untyped,
    stored,
    event,
    world,
  )
  return {
    ...rest,
    ...(conversation && { conversation: { ...conversation, data: decode(conversation.data) } }),
    sent: sent.map(draft => ({ ...draft, content: decode(draft.content as string) })),
    opened: opened.map(opening => ({ ...opening, input: decode(opening.input) })),
    signals: signals.map(signal => ({ ...signal, payload: decode(signal.payload) })),
  }
}

function happeningOf(stimulus: Stimulus<{ input: unknown }>): Happening {
  if ('to' in stimulus) return { kind: 'start', input: stimulus.input }
  if ('timeout' in stimulus) return { kind: 'timeout' }
  if ('signal' in stimulus)
    return { kind: 'signal', name: stimulus.signal, payload: stimulus.payload }
  const stamps = { content: undefined, receivers: [], owner: '', level: 'member' as const }
  return { kind: 'message', message: { ...stamps, ...stimulus.message } }
}
