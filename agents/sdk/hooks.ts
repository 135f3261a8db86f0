import type { ErrorDetails } from '../formats/error-record.ts'
import type { Message } from '../formats/message.ts'

export type EndReason = 'killed' | 'expired'

export interface MoveFailure {
  peer: string
  reason: string
}

/**
 * What the method that `spawn` names in `onEnd` gets. `code` is `killed`, `expired`, `lost`, `idle`
 * or `unreachable` unless the error is the child's own.
 */
export type ChildEnd<Result = unknown> =
  | { child: string; result: Result }
  | ({ child: string; error: string; name: string } & ErrorDetails)

/** What began a turn. */
export type AgentEvent =
  | { kind: 'start'; args: unknown }
  | { kind: 'arrival'; method: string }
  | { kind: 'timer' | 'job'; method: string; data: unknown }
  | { kind: 'message'; message: Message; method?: string }
  | { kind: 'child'; method: string; data: ChildEnd }
  | ({ kind: 'moveFailed' } & MoveFailure)
  | ({ kind: 'error' } & TurnFailure)
  | { kind: 'end'; reason: EndReason }

export interface TurnFailure {
  /** `stack` has the frames in the author's own files, as `at count (census.ts:12:5)`. */
  error: { name: string; message: string; stack: string } & ErrorDetails
  event: AgentEvent
}

interface Hooks<State> {
  /** What is stored after each turn, and travels. Any other field lasts for one turn. */
  state: State
  /** The first turn. */
  start?(args: unknown): unknown
  /** Mail that no `ask` or conversation takes. */
  onMessage?(message: Message): unknown
  /** A `go` did not happen, and the agent is where it was. */
  onMoveFailed?(failure: MoveFailure): unknown
  /** A turn threw or passed a limit, and changed nothing. */
  onError?(failure: TurnFailure): unknown
  /** The last turn of an agent that is being killed or has expired. */
  onEnd?(reason: EndReason): unknown
}

declare abstract class AbstractHooks<State> {
  abstract state: State
  abstract start?(args: unknown): unknown
  abstract onMessage?(message: Message): unknown
  abstract onMoveFailed?(failure: MoveFailure): unknown
  abstract onError?(failure: TurnFailure): unknown
  abstract onEnd?(reason: EndReason): unknown
}

/**
 * What a subclass may declare. Under `noImplicitOverride` only an abstract member needs no
 * `override`, and only a concrete one may be left out. In an intersection a member counts as both.
 */
export type Overridable<State> = Hooks<State> & AbstractHooks<State>
