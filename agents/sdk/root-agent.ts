import type { Draft, Message } from '../formats/message.ts'
import { homeOf } from '../formats/names.ts'
import type { Overridable } from './hooks.ts'
import type { Service, Services } from './services.ts'
import { type Deadline, type SpawnOptions, turnLink, turnOf } from './turn-link.ts'

export interface Peer {
  name: string
  reachable: boolean
  /** Set for a guest. An agent that has been there is itself a guest wherever it goes next. */
  guest?: true
}

export interface RootAgent<State> extends Overridable<State> {}

/**
 * The class that every agent extends. An agent acts in turns: one event, one handler, one commit.
 * What a handler asks for happens once its turn has succeeded, and values are copied at the call.
 */
// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: the hooks are optional, and `state` is set
export abstract class RootAgent<State = Record<string, unknown>> {
  constructor() {
    this.state = {} as State
  }

  /** The agent's full name, such as `Census4@lab-1`. */
  get name(): string {
    return turnOf(this, 'name').input.name
  }

  /** The peer where this turn runs. */
  get here(): { name: string } {
    return { name: turnOf(this, 'here').input.here }
  }

  /** The peer where the agent was launched. */
  get home(): { name: string } {
    return { name: homeOf(turnOf(this, 'home').input.name) }
  }

  /** The reachable members, this one included, with guests last. `all` adds the absent ones. */
  peers(options?: { all?: boolean }): Peer[] {
    return turnOf(this, 'peers')
      .input.peers.filter(peer => peer.reachable || options?.all)
      .map(peer => ({ ...peer }))
  }

  /**
   * Moves when this turn ends, then calls `method` there. Once that peer has been silent for
   * `timeoutMs`, 30 s by default, `onMoveFailed` runs here. A move to this peer just calls `method`.
   */
  go<Method extends string>(
    this: Record<Method, () => unknown>,
    peer: string,
    method: Method,
    options?: Deadline,
  ): void {
    turnOf(this, 'go').go(peer, method, options)
  }

  /** Mails one agent or several, by full name, wherever they are. */
  send(to: string | readonly string[], draft: Draft): void {
    turnOf(this, 'send').send(to, draft)
  }

  /** Answers a message, within its conversation. */
  reply(message: Message, draft: Draft): void {
    turnOf(this, 'reply').reply(message, draft)
  }

  /**
   * Sends a `request`. `method` is called once for each receiver: with its reply, or with a
   * `failure` whose content is a `DeliveryFailure`, at the latest after `timeoutMs`, 30 s by default.
   */
  ask<Method extends string>(
    this: Record<Method, (reply: Message<never>) => unknown>,
    to: string | readonly string[],
    content: unknown,
    method: Method,
    options?: Deadline,
  ): void {
    turnOf(this, 'ask').ask(to, content, method, options)
  }

  /** Calls `method(data)` in a later turn, across moves and restarts. Returns the timer's id. */
  after<Method extends string>(
    this: Record<Method, (data: never) => unknown>,
    delayMs: number,
    method: Method,
    data?: unknown,
  ): number {
    return turnOf(this, 'after').after(delayMs, method, data)
  }

  /** Stops a timer. One that has already fired is ignored. */
  cancel(id: number): void {
    turnOf(this, 'cancel').cancel(id)
  }

  /** Starts a child from a class that the agent's file exports, and returns the child's name. */
  spawn<Method extends string = never>(
    this: NoInfer<Record<Method, (end: never) => unknown>>,
    exportName: string,
    args?: unknown,
    options?: SpawnOptions<Method>,
  ): string {
    return turnOf(this, 'spawn').spawn(exportName, args, options)
  }

  /** Hands a value to the owner's `are events`. */
  emit(value: unknown): void {
    turnOf(this, 'emit').emit(value)
  }

  /** Writes a line for `are logs`. It is kept even if the turn fails. */
  log(...values: unknown[]): void {
    turnOf(this, 'log').log(values)
  }

  /** Sends a copy of the agent home, as it stands at the end of this turn. */
  checkpoint(): void {
    turnOf(this, 'checkpoint').checkpoint()
  }

  /**
   * Encrypts a value to the agent's owner. The text travels like any other; no later host can read
   * it, nor can the agent. It is opened wherever it stands in what the owner is shown at home.
   */
  seal(value: unknown): string {
    return turnOf(this, 'seal').seal(value)
  }

  /** A service of the present peer, for this turn. */
  use<Name extends keyof Services>(service: Name): Service<Name> {
    return turnOf(this, 'use').use(service) as Service<Name>
  }

  /** Ends the agent when this turn ends. The result goes home. Its jobs end too, so this turn may start none. */
  finish(result?: unknown): void {
    turnOf(this, 'finish').finish(result)
  }
}

// The link's presence on the prototype is what marks a class as an agent.
Object.defineProperty(RootAgent.prototype, turnLink, { value: undefined })
