// What an agent's own methods do with conversations.
import { turnOf } from '../turn-link.ts'
import type { Addressee, Initiator } from './machine.ts'
import type {
  AgentOf,
  ConversationId,
  Opening,
  Optional,
  Outcome,
  ResultOf,
  SignalsOf,
} from './shape.ts'
import { openingOf, signalOf } from './talk.ts'

/**
 * Starts a conversation when the calling method has returned, in the same turn. The method that
 * `onEnd` names is called once, with its outcome.
 */
export function converse<S, Method extends string = never>(
  agent: NoInfer<AgentOf<S> & Record<Method, (outcome: Outcome<ResultOf<S>>) => unknown>>,
  machine: Initiator<S>,
  opening: Opening<NoInfer<S>, Method>,
): ConversationId<S> {
  const { conversations } = turnOf(agent, 'converse')
  const id = conversations.newId()
  conversations.open(openingOf(id, machine, opening))
  return id
}

/**
 * Tells one of the agent's own conversations, or every open one of a machine, that something has
 * happened. It acts when the calling method has returned, in the same turn. A conversation that has
 * ended, or whose state does not list the signal, ignores it.
 */
export function signal<S, Name extends keyof SignalsOf<S>>(
  agent: object,
  to: Addressee<S>,
  name: Name,
  ...[payload]: Optional<SignalsOf<S>[Name]>
): void {
  turnOf(agent, 'signal').conversations.signal(signalOf(to, name, payload))
}
