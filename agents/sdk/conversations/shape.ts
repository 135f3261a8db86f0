// The types that a machine's author declares once, and all that follows from them.
import type { Draft, Message } from '../../formats/message.ts'
import type { RootAgent } from '../root-agent.ts'
import type { Ontology, Read, Written } from './ontology.ts'

/** The type argument of `initiator` and `respondent`. Leave out what a machine does not have. */
export interface Shape {
  /** The agent that holds the conversation, or as much of it as the machine uses. */
  agent?: unknown
  /** The data of each state, by the state's name. */
  states?: object
  /** The payload of each signal, by the signal's name. */
  signals?: object
  /** What an initiator is started with. */
  input?: unknown
  /** What it ends with. */
  result?: unknown
  ontology?: Ontology
}

type Part<S, Key extends keyof Shape, Otherwise> = Key extends keyof S ? S[Key] : Otherwise
export type None = Record<never, never>

export type AgentOf<S> = Part<S, 'agent', RootAgent<unknown>>
export type StatesOf<S> = Part<S, 'states', None>
export type SignalsOf<S> = Part<S, 'signals', None>
export type InputOf<S> = Part<S, 'input', undefined>
export type ResultOf<S> = Part<S, 'result', undefined>

declare const shape: unique symbol

/** Names one conversation of an agent. It is a string, so it can be kept in state. */
export type ConversationId<S = Shape> = string & { readonly [shape]?: S }

/** How a conversation ended. `id` is what `converse` returned. */
export type Outcome<Result = unknown> =
  { id: string; result: Result } | { id: string; error: string }

/** An argument that may be left out if its type allows `undefined`. */
export type Optional<Value, Rest extends unknown[] = []> = undefined extends Value
  ? [value?: Value, ...Rest]
  : [value: Value, ...Rest]

/** By these a partner says that it will not go on. Their content is never checked. */
export const breakdowns = ['failure', 'refuse', 'not-understood', 'sorry'] as const

type Breakdown = (typeof breakdowns)[number]
type Unlisted = Breakdown | 'agree' | 'cancel'
type Contents<S> = S extends { ontology: { content: infer Schemas } } ? Schemas : never

/** Any word. With an ontology, the words that it lists and those that need no content. */
export type PerformativeOf<S> = S extends { ontology: Ontology }
  ? (keyof Contents<S> & string) | Unlisted
  : string

type SchemaOf<S, Performative> = S extends { ontology: Ontology }
  ? Performative extends Exclude<keyof Contents<S>, Breakdown>
    ? Contents<S>[Performative]
    : undefined
  : undefined

export type MessageOf<S, Performative> = Message<Read<SchemaOf<S, Performative>>>

type Holding<Key extends string, Value> = undefined extends Value
  ? { [_ in Key]?: Value }
  : { [_ in Key]: Value }

export type DraftOf<S, Performative> = Omit<Draft, 'performative' | 'content'> & {
  performative: Performative
} & Holding<'content', Written<SchemaOf<S, Performative>>>

export type Opening<S, OnEnd> = {
  /** The partners, by full name. */
  to: string | readonly string[]
  onEnd?: OnEnd
} & Holding<'input', InputOf<S>>

/** The names of the signals that can carry that payload. */
export type SignalFor<S, Payload> = {
  [Name in keyof SignalsOf<S>]: Payload extends SignalsOf<S>[Name] ? Name : never
}[keyof SignalsOf<S>]
