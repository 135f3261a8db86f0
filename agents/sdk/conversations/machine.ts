import type { Message } from '../../formats/message.ts'
import type { Deadline } from '../turn-link.ts'
import { checkDefinition } from './definition.ts'
import type { Ontology } from './ontology.ts'
import type {
  AgentOf,
  ConversationId,
  DraftOf,
  InputOf,
  MessageOf,
  None,
  Opening,
  Optional,
  Outcome,
  PerformativeOf,
  ResultOf,
  Shape,
  SignalFor,
  SignalsOf,
  StatesOf,
} from './shape.ts'

/** What a transition is handed. If it calls none of `enter`, `end` and `fail`, the state stays. */
export interface Talk<S, Data = unknown> {
  readonly id: ConversationId<S>
  readonly agent: AgentOf<S>
  /** The present state's data. Changes to it are kept. */
  data: Data
  /** Whom the conversation is with. No one else is heard in it. */
  readonly partners: string[]
  /** The partner that the present message is from or about. Without a message, the first. */
  readonly partner: string
  /** The host's clock as the turn began, in milliseconds since 1970. */
  readonly now: number
  /** Writes to every partner, or to those named. An initiator gains a partner by writing to it. */
  send<Word extends PerformativeOf<S>>(
    draft: DraftOf<S, Word>,
    to?: string | readonly string[],
  ): void
  /** Writes to `partner` alone. */
  reply<Word extends PerformativeOf<S>>(draft: DraftOf<S, Word>): void
  /** Lets an initiator hear one more agent, which writes with `id` as its `conversationId`. */
  admit(partner: string): void
  /** Stops hearing a partner, by default the present one. */
  drop(partner?: string): void
  /** Waits in that state. Its time starts anew, even if it is the present one. */
  enter<State extends keyof StatesOf<S>>(
    state: State,
    ...dataAndOptions: Optional<StatesOf<S>[State], [options?: Deadline]>
  ): void
  end(...result: Optional<ResultOf<S>>): void
  /** Ends with an error as the outcome. It sends nothing. */
  fail(reason: string): void
  /** Starts another conversation, whose outcome comes to this one as the signal `onEnd`. */
  converse<Other>(
    machine: Initiator<Other>,
    opening: Opening<NoInfer<Other>, SignalFor<S, Outcome<ResultOf<NoInfer<Other>>>>>,
  ): ConversationId<Other>
  /** As the function `signal` does. */
  signal<Other, Name extends keyof SignalsOf<Other>>(
    to: Addressee<Other>,
    name: Name,
    ...payload: Optional<SignalsOf<Other>[Name]>
  ): void
}

export type Addressee<S> = ConversationId<S> | Initiator<S> | Respondent<S>

type ByPerformative<S, Data> = {
  [Word in PerformativeOf<S>]?: (talk: Talk<S, Data>, message: MessageOf<S, Word>) => unknown
}

export interface Transitions<S, Data> {
  on?: ByPerformative<S, Data>
  /** A `failure`, `refuse`, `not-understood` or `sorry` that `on` does not list. */
  failed?(talk: Talk<S, Data>, reason: string): unknown
  /** Any other message. Without this it gets `sorry`. */
  otherwise?(talk: Talk<S, Data>, message: Message): unknown
  signals?: {
    [Name in keyof SignalsOf<S>]?: (talk: Talk<S, Data>, payload: SignalsOf<S>[Name]) => unknown
  }
  /** The state's time is up. Unless this enters a state or ends, the conversation fails. */
  timeout?(talk: Talk<S, Data>): unknown
}

type States<S> = {
  [State in keyof StatesOf<S>]: Transitions<S, StatesOf<S>[State]> & {
    /** 30 s by default. `Infinity` waits for ever. */
    timeoutMs?: number | undefined
  }
}

interface TraceEntry {
  direction: 'sent' | 'received'
  partner: string
  performative: string
  content: unknown
}

type Definition<S> = {
  protocol?: string | undefined
  language?: string | undefined
  /** Sees each message that comes or goes. */
  trace?(talk: Talk<S>, entry: TraceEntry): void
  /** What holds in every state that does not say otherwise. */
  always?: Transitions<S, StatesOf<S>[keyof StatesOf<S>]>
} & (S extends { states: object } ? { states: States<S> } : { states?: undefined }) &
  (S extends { ontology: infer Named } ? { ontology: Named } : { ontology?: Ontology | undefined })

type InitiatorDefinition<S> = Definition<S> & {
  /** If it enters no state, the conversation is over. */
  start(talk: Talk<S, undefined>, input: InputOf<S>): unknown
}

type RespondentDefinition<S> = Definition<S> & {
  /** The performatives that start it. If the transition enters no state, it is over. */
  start: ByPerformative<S, undefined>
}

/** Registered, so that a machine made by another copy of this module still runs. */
export const role: unique symbol = Symbol.for('are-agents.role')

export interface Initiator<S = Shape> {
  readonly [role]: 'initiator'
  /** For the compiler only: `typeof machine.id` is the type of its conversations' ids. */
  readonly id: ConversationId<S>
}

export interface Respondent<S = Shape> {
  readonly [role]: 'respondent'
  /** For the compiler only: `typeof machine.id` is the type of its conversations' ids. */
  readonly id: ConversationId<S>
}

/** The side of a conversation that speaks first. List it in the agent's `static conversations`. */
export function initiator<S extends Shape = None>(
  definition: InitiatorDefinition<NoInfer<S>>,
): Initiator<S> {
  checkDefinition('initiator', definition)
  return { ...definition, [role]: 'initiator', id: '' }
}

/** The side that a message starts. List it in the agent's `static conversations`. */
export function respondent<S extends Shape = None>(
  definition: RespondentDefinition<NoInfer<S>>,
): Respondent<S> {
  checkDefinition('respondent', definition)
  return { ...definition, [role]: 'respondent', id: '' }
}

/** A machine as the runtime sees it, with its author's types gone. */
export type Machine = Definition<Untyped> &
  (
    | ({ [role]: 'initiator' } & Pick<InitiatorDefinition<Untyped>, 'start'>)
    | ({ [role]: 'respondent' } & Pick<RespondentDefinition<Untyped>, 'start'>)
  )

export interface Untyped {
  agent: unknown
  states: Record<string, unknown>
  signals: Record<string, unknown>
  input: unknown
  result: unknown
}

export function isMachine(value: unknown): value is Machine {
  return typeof value === 'object' && value !== null && role in value
}
