// What passes between a host and the sandbox for one turn.

import type { Conversation } from './conversation.ts'
import type { ErrorRecord } from './error-record.ts'
import type { JournalPage, JourneyEffect, StepEnd } from './journey.ts'
import type { Draft, Message } from './message.ts'

/** A value as `state-codec.ts` writes it. Hosts store and forward it without looking inside. */
export type Encoded = string

/** The version of the agent API that this release supplies. */
export const agentApiVersion = 2

export type TurnEvent =
  | { kind: 'start'; args: Encoded }
  /** A journey starts anew. */
  | { kind: 'again'; args: Encoded }
  | StepEnd
  /** The end of a `go`. */
  | { kind: 'arrival'; method: string }
  | { kind: 'timer'; method: string; data: Encoded }
  /** `data` is a `JobReport`. */
  | { kind: 'job'; method: string; data: Encoded }
  /** The end of a child. `data` is its result, or an `ErrorRecord` if it `hasFailed`. */
  | { kind: 'child'; method: string; child: string; hasFailed: boolean; data: Encoded }
  /** With `method`, the answer to an `ask`. A journey is told if it `isLate`: the time is up. */
  | { kind: 'message'; message: Message<Encoded>; method?: string; isLate?: boolean }
  | { kind: 'moveFailed'; peer: string; reason: string }
  | { kind: 'error'; error: TurnError; event: TurnEvent }
  | { kind: 'end'; reason: 'killed' | 'expired' }

/** What will call the agent later, so new code must be ready for it. */
export type Pending =
  | { kind: 'timer' | 'ask' | 'job' | 'move' | 'child'; method: string }
  /** A conversation of the API's own, whose data may name a method of the agent. */
  | { kind: 'supplied'; machine: string; data: Encoded }
  | ({ kind: 'conversation' } & Pick<Conversation, 'machine' | 'role' | 'state' | 'onEnd'>)

/** A turn of the new code. It is `handled` if `static upgrade` ran. */
export interface UpgradeEvent {
  kind: 'upgrade'
  /** `reset` gives the state that the class begins with. */
  state: 'migrate' | 'keep' | 'reset'
  fromVersion: number
  pending: Pending[]
}

export interface TurnInput {
  /** The bundle's export: `default`, or the name given to `spawn`. */
  exportName: string
  name: string
  processId: string
  epoch: number
  /** What `this.seal` encrypts to. */
  sealingKey?: string
  here: string
  peers: { name: string; reachable: boolean; guest?: true }[]
  /** Absent before the first turn. */
  state?: Encoded
  /** How many timers and questions, children and turns the agent has had so far. */
  counts: { ids: number; children: number; turns: number }
  now: number
  event: TurnEvent | UpgradeEvent
  /** The open conversation that the event's message belongs to. */
  conversation?: Conversation | undefined
  /** The messages behind the event's own. Each may follow a turn that changed only the state. */
  followers?: Message<Encoded>[]
  /** Set for a journey. */
  journal?: JournalPage
}

export type Effect =
  | { kind: 'go'; peer: string; method: string; timeoutMs?: number }
  | { kind: 'send'; to: string[]; draft: Draft<Encoded> }
  /** A `request` to each receiver, whose answer or failure goes to `method`. */
  | { kind: 'ask'; id: number; to: string[]; content: Encoded; method: string; timeoutMs?: number }
  /** Stores an open conversation. If it has entered a state, its time starts anew. */
  | { kind: 'wait'; conversation: Conversation; hasEntered: boolean }
  | { kind: 'close'; id: string }
  | { kind: 'after'; id: number; delayMs: number; method: string; data: Encoded }
  | { kind: 'every'; id: number; intervalMs: number; method: string }
  | { kind: 'cancel'; id: number }
  | {
      kind: 'spawn'
      child: number
      exportName: string
      stem: string
      args: Encoded
      at?: string
      onEnd?: string
    }
  | { kind: 'emit'; value: Encoded }
  | { kind: 'checkpoint' }
  | { kind: 'finish'; result: Encoded }
  /** A journey's error has its frames. */
  | { kind: 'fail'; error: ErrorRecord & { stack?: string } }
  | JourneyEffect

export interface TurnError extends ErrorRecord {
  /** Frames in the author's own files, as `at count (census.ts:12:5)`. Empty if there are none. */
  stack: string
}

/**
 * `logs` holds the lines of `this.log` and `console`, which a failed turn keeps too.
 * An agent `isDeaf` if no mail that it has not asked for can give it work.
 */
export type TurnOutcome = (
  | { ok: true; state: Encoded; effects: Effect[]; handled: boolean; isDeaf?: boolean }
  | { ok: false; error: TurnError }
) & { logs: string[]; streak?: StreakEnd }

/** The quiet turns before the one whose outcome this is. A breach of a limit leaves it unknown. */
export interface StreakEnd {
  turns: number
  /** What the last of them left. */
  state?: Encoded
}

/** Calls a host service. `args` encodes an array. The agent catches a copy of a rejection. */
export type ServiceCall = (service: string, method: string, args: Encoded) => Promise<Encoded>
