import { type DeliveryFailure, type Message, type MoveFailure, RootAgent } from 'are-agents/agent'
import type { Match, Query } from '../../formats/search.ts'

export interface Mission {
  query: Query
  itinerary: string[]
  /** The `DLAgent` that collects the findings, and its name for this search. */
  librarian: string
  search: string
}

export type Finding = { peer: string; matches: Match[] } | { peer: string; reason: string }

/** How long one peer may keep the search waiting, for the move there and again for its answer. */
export const patienceMs = 4000

/**
 * The component retrieval agent. It carries a question from peer to peer, and mails each finding
 * home at once, so that nothing found is lost with a peer that dies under it.
 */
export class CRAgent extends RootAgent<Mission> {
  start(mission: Mission): void {
    this.state = mission
    this.onward()
  }

  arrive(): void {
    this.ask(`CLAgent@${this.here.name}`, this.state.query, 'hear', { timeoutMs: patienceMs })
  }

  hear({ performative, content }: Message<Match[] | DeliveryFailure>): void {
    const peer = this.here.name
    const isAnswer = performative === 'inform' && Array.isArray(content)
    this.report(
      isAnswer ? { peer, matches: content } : { peer, reason: String(Object(content).reason) },
    )
  }

  onMoveFailed({ peer, reason }: MoveFailure): void {
    this.report({ peer, reason })
  }

  /** No one would retry it, and the `DLAgent` replaces an agent that falls silent. */
  onError(): void {
    this.finish()
  }

  private report(content: Finding): void {
    this.send(this.state.librarian, {
      performative: 'inform',
      conversationId: this.state.search,
      content,
    })
    this.onward()
  }

  private onward(): void {
    const next = this.state.itinerary.shift()
    if (next === undefined) this.finish()
    else this.go(next, 'arrive', { timeoutMs: patienceMs })
  }
}
