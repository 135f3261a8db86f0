// How an agent reaches its present turn without taking a name from its subclasses.
import type { Draft, Message } from '../formats/message.ts'
import type { TurnInput } from '../formats/turn.ts'
import type { Opened, Signal } from './conversations/talk.ts'

/** Registered, so that a class built on another copy of this module still runs. */
export const turnLink = Symbol.for('are-agents.turn')

export interface Deadline {
  timeoutMs?: number
}

export interface SpawnOptions<Method extends string = string> {
  /** The peer where the child starts. The default is this one. If it cannot get there, it ends. */
  at?: string
  /** What stands before the child's process ID. The default is its class's name. */
  name?: string
  /** The method that gets a `ChildEnd`, once, however the child ends. */
  onEnd?: Method
}

export interface TurnConversations {
  newId(): string
  open(opening: Opened): void
  signal(signal: Signal): void
  /** The data of a machine's open conversations, the oldest first. */
  dataOf(machine: object): Promise<unknown[]>
}

/** What the guest runtime supplies for one turn. `RootAgent` documents each method. */
export interface TurnActions {
  readonly input: TurnInput
  readonly ended: boolean
  readonly conversations: TurnConversations
  go(peer: string, method: string, options?: Deadline): void
  send(to: string | readonly string[], draft: Draft): void
  reply(message: Message, draft: Draft): void
  ask(to: string | readonly string[], content: unknown, method: string, options?: Deadline): void
  after(delayMs: number, method: string, data: unknown): number
  every(intervalMs: number, method: string): number
  cancel(id: number): void
  spawn(exportName: string, args: unknown, options?: SpawnOptions): string
  emit(value: unknown): void
  log(values: unknown[]): void
  checkpoint(): void
  seal(value: unknown): string
  use(service: string): unknown
  finish(result: unknown): void
  failWith(error: unknown): void
}

export function turnOf(agent: object, member: string): TurnActions {
  const turn = (agent as { [turnLink]?: TurnActions } | undefined)?.[turnLink]
  if (!turn) {
    throw new Error(
      `this.${member} works only during a turn, on the agent itself. ` +
        'Move it from the constructor or field initialiser to start().',
    )
  }
  if (turn.ended) {
    throw new Error(
      `this.${member} was used after its turn had ended. ` +
        'Await the work in the handler, or continue later with this.after.',
    )
  }
  return turn
}
