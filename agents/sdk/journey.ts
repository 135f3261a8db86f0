// The types that a journey is written with.
import type { Draft, Message } from '../formats/message.ts'
import type { JobId, Services } from './services.ts'
import type { Deadline } from './turn-link.ts'

/** An exported function of the journey's file. Its input and its value must be data. */
export type Step<Input = undefined, Value = unknown> = (host: Host, input: Input) => Value

export interface StepOptions {
  /**
   * For each attempt, waiting for its peer included. Without it a step may take any time, but a
   * peer that is silent for 30 s is given up.
   */
  timeoutMs?: number
  /** Further attempts after any error but `forbidden`. They may repeat what the step changed. */
  retries?: number
  /** The pause before the first retry: 250 ms by default. It doubles, up to a minute. */
  backoffMs?: number
  /** Runs it on Node's own engine, outside the sandbox. The host must have granted `native`. */
  native?: boolean
}

export interface EachOptions extends StepOptions {
  /** The most peers at once. The default is all. */
  concurrency?: number
}

export interface MapOptions extends StepOptions {
  /** The default is `trip.peers()`. */
  at?: readonly string[]
  /** The most steps at once, over all peers. The default is two for each peer. */
  concurrency?: number
}

export type Row<Value> =
  | { peer: string; value: Value }
  | { peer: string; error: { message: string; code?: string | number } }

/** What `trip.again` gives, for the function to return. */
export interface Again {
  readonly [Symbol.toStringTag]: 'Again'
}

type Rest<Input, Options> = undefined extends Input
  ? [input?: Input, options?: Options]
  : [input: Input, options?: Options]

/**
 * What a journey's body decides with. The body is replayed from its journal after a crash or a
 * move, so it reaches the world only through this. `Date`, `Math.random` and `crypto` are safe.
 */
export interface Trip {
  /** The journey's full name, under which it gets mail. */
  readonly name: string
  /** The peer where the body runs now. */
  readonly here: string
  readonly home: string
  /** The reachable members, this one included. `all` adds the absent ones. */
  peers(options?: { all?: boolean; guests?: boolean }): string[]
  /**
   * Runs a step at a peer, and gives its value or throws its error. `unreachable` and `timeout`
   * mean that it changed nothing; `interrupted`, that it was cut off after it may have.
   */
  at<Input, Value>(
    peer: string,
    step: Step<Input, Value>,
    ...rest: Rest<NoInfer<Input>, StepOptions>
  ): Promise<Awaited<Value>>
  /** Runs a step at each peer. The rows are in the order given, and a peer's error is its row. */
  each<Input, Value>(
    peers: readonly string[],
    step: Step<Input, Value>,
    ...rest: Rest<NoInfer<Input>, EachOptions>
  ): Promise<Row<Awaited<Value>>[]>
  /**
   * Runs a step for each input at whichever peer is free, and gives the values in order. Work that
   * has changed nothing moves off a lost peer. The first error is thrown, and no more is started.
   */
  map<Input, Value>(
    step: Step<Input, Value>,
    inputs: Iterable<NoInfer<Input>>,
    options?: MapOptions,
  ): Promise<Awaited<Value>[]>
  /** Moves the journey with its journal. Throws `unreachable` if it stays where it was. */
  go(peer: string, options?: Deadline): Promise<void>
  /** Waits across restarts and moves. */
  sleep(ms: number): Promise<void>
  /** Sends a `request`, and gives the reply. Throws for a `failure`, or after 7 days by default. */
  ask<Content = unknown>(
    to: string,
    content: unknown,
    options?: Deadline,
  ): Promise<Message<Content>>
  /** Gives the next message. It replaces an earlier `receive` that is still waiting. */
  receive<Content = unknown>(options?: Deadline): Promise<Message<Content>>
  send(to: string | readonly string[], draft: Draft): void
  reply(message: Message, draft: Draft): void
  /** Hands a value to the owner's `are events`. */
  emit(value: unknown): void
  /** Writes a line for `are logs`. */
  log(...values: unknown[]): void
  /** Return this to start the function anew with an empty journal. Its name and mail stay. */
  again(args?: unknown): Again
}

/** What a step acts through, at the peer where it runs. Applications add their abilities. */
export interface Host {
  /** The peer's name. */
  readonly name: string
  /** The same in every attempt, and no other step's. */
  readonly stepId: string
  /** Counts from 1. A crash just before an attempt begins skips its number. */
  readonly attempt: number
  /** Any service of this peer. A job is simply awaited, and takes no method for its report. */
  use<Name extends keyof Services>(service: Name): StepService<Name>
}

export type StepService<Name extends keyof Services> = {
  [Method in keyof Services[Name]]: Services[Name][Method] extends (
    ...args: infer Args
  ) => infer Result
    ? StepMethod<Args, Result>
    : never
}

/** A method that takes a text first and returns a plain number may be a job, so it has both forms. */
type StepMethod<Args extends unknown[], Result> = [Args, Result] extends [
  [string, ...infer Rest],
  number,
]
  ? 'reports' extends keyof Result
    ? (...args: Rest) => Promise<Result extends JobId<infer Value> ? Value : never>
    : ((...args: Args) => Promise<number>) & ((...args: Rest) => Promise<unknown>)
  : (...args: Args) => Promise<Awaited<Result>>
