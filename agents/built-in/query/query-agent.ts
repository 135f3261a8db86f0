import { type Message, RootAgent } from 'are-agents/agent'

/** Answers DQL for its peer's knowledge bases. The service holds the open queries, so it has no state. */
export class QueryAgent extends RootAgent {
  async onMessage(message: Message): Promise<void> {
    if (message.performative !== 'query-ref') return
    const { sender, owner, level, content } = message
    const request = typeof content === 'string' ? { pattern: content } : content
    this.reply(message, await this.use('knowledge').answerFor({ sender, owner, level }, request))
  }
}
