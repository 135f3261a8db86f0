import { RootAgent, respondent } from 'are-agents/agent'

/** Each bundle answers a `query-ref` of its own, so an asker that falls silent leaves nothing here. */
const answering = respondent<{ agent: RootAgent }>({
  start: {
    async 'query-ref'(talk, { sender, owner, level, loweredBy, content }) {
      const request = typeof content === 'string' ? { pattern: content } : content
      talk.reply(
        await talk.agent.use('knowledge').answerFor({ sender, owner, level, loweredBy }, request),
      )
    },
  },
})

/** Answers DQL for its peer's knowledge bases. The service holds the open queries. */
export class QueryAgent extends RootAgent {
  static conversations = { answering }
}
