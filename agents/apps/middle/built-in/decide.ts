// Where a middle agent's conversations meet its transitions.
import { type ConversationId, type Message, type RootAgent, signal } from 'are-agents/agent'
import type { MiddleRole } from '../formats/offers.ts'
import { type Book, type MiddleAction, type MiddleEvent, step } from './transitions.ts'

export interface State {
  version: 1
  /** As JSON. Most turns only renew a lease, and need not pay for reading all the offers. */
  book: string
}

export type Middle = RootAgent<State> & { role: MiddleRole }

/** What the conversation of a request or a lease can be told to do. */
export type Orders = { [Action in MiddleAction as Action['kind']]: Action }

export function bookOf(agent: Middle): Book {
  return JSON.parse(agent.state.book)
}

/** Sends each action to the conversation that it names. The caller's own answers are returned. */
export function decide(agent: Middle, event: MiddleEvent): MiddleAction[] {
  const { book, actions } = step(bookOf(agent), event, { role: agent.role, pick })
  agent.state.book = JSON.stringify(book)
  const rest: MiddleAction[] = []
  for (const action of actions) {
    if (action.kind === 'tell' || action.kind === 'refuseOffer') rest.push(action)
    else signal(agent, action.id as ConversationId<{ signals: Orders }>, action.kind, action)
  }
  return rest
}

/** Answers `not-understood`, and returns nothing, if the reader rejects the content. */
export function understood<Content>(
  talk: { reply(draft: { performative: string; content: unknown }): void },
  { content }: Message,
  read: (content: unknown) => Content,
): Content | undefined {
  try {
    return read(content)
  } catch (error) {
    talk.reply({ performative: 'not-understood', content: { reason: (error as Error).message } })
    return undefined
  }
}

function pick<T>(among: T[]): T {
  return among[Math.floor(Math.random() * among.length)] as T
}
