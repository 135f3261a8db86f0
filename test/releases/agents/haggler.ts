import { converse, initiator, RootAgent, respondent } from 'are-agents/agent'

const timeoutMs = 86_400_000

const selling = respondent<any>({
  start: { enquire: talk => talk.enter('thinking', { price: 12 }) },
  states: { thinking: { timeoutMs: 1_800_000, timeout: sell } },
})

function sell(talk) {
  talk.reply({ performative: 'offer', content: talk.data.price })
  talk.end()
}

const buying = initiator<any>({
  start(talk) {
    talk.send({ performative: 'enquire' })
    talk.enter('waiting', { title: 'Emma' })
  },
  states: {
    waiting: {
      timeoutMs,
      on: { offer: (talk, { content }) => talk.end([talk.data.title, content]) },
    },
  },
})

/** Given a seller, it buys. A seller thinks for half an hour. */
export default class Haggler extends RootAgent {
  static conversations = { buying, selling }

  start(seller) {
    if (seller) converse(this, buying, { to: seller, input: undefined, onEnd: 'bought' })
  }

  bought(outcome) {
    this.finish(outcome.result ?? outcome.error)
  }
}
