import { type Message, RootAgent } from 'are-agents/agent'
import type { Match, Query } from '../../formats/search.ts'
import { isQuery } from './query.ts'

/** The component library agent, one at each peer. It answers for that peer's warehouse. */
export class CLAgent extends RootAgent {
  async onMessage(message: Message): Promise<void> {
    if (message.performative !== 'request') return
    if (isQuery(message.content)) {
      this.reply(message, { performative: 'inform', content: await this.search(message.content) })
    } else {
      const content = { reason: `${this.name} takes a request of the form {words, limit}.` }
      this.reply(message, { performative: 'not-understood', content })
    }
  }

  private async search({ words, limit }: Query): Promise<Match[]> {
    const matches = await this.use('warehouse').search(words, limit)
    return matches.map(({ name, version, description, score }) => ({
      name,
      version,
      description,
      score,
    }))
  }
}
