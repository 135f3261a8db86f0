// Puts one query to the knowledge bases of every member, and counts the answers of each:
// are run ask-around.ts --args '{pattern: "?thing a ?class"}' --wait
import { converse, dqlQuery, type KnowledgeQuery, type Outcome, RootAgent } from 'are-agents/agent'

type State = {
  /** The peers that are still being asked, by conversation. */
  asking: Map<string, string>
  outcomes: Record<string, number | string>
}

/** `are events` shows the answers. */
const querying = dqlQuery({
  received({ agent }, { answers }) {
    if (answers.length > 0) agent.emit(answers)
  },
})

export default class AskAround extends RootAgent<State> {
  static conversations = { querying }

  start(query: KnowledgeQuery): void {
    this.state = { asking: new Map(), outcomes: {} }
    for (const { name } of this.peers().filter(peer => !peer.guest)) {
      const id = converse(this, querying, {
        to: `QueryAgent@${name}`,
        input: query,
        onEnd: 'heard',
      })
      this.state.asking.set(id, name)
    }
  }

  heard(outcome: Outcome<number>): void {
    const { asking, outcomes } = this.state
    outcomes[asking.get(outcome.id) as string] = 'error' in outcome ? outcome.error : outcome.result
    asking.delete(outcome.id)
    if (asking.size === 0) this.finish(outcomes)
  }
}
