// Compiled, never run: root-agent.test.ts expects no error here but the marked ones.
import {
  type ConversationId,
  converse,
  fipaRequest,
  initiator,
  type Outcome,
  RootAgent,
  respondent,
  signal,
} from 'are-agents/agent'

const isText = (content: unknown): content is string => typeof content === 'string'
const isNumber = (content: unknown): content is number => typeof content === 'number'
const books = { name: 'books', content: { request: isText, inform: isNumber } }

const pricing = fipaRequest.initiator<{ ontology: typeof books }>({ ontology: books })

interface Selling {
  agent: Shop
  ontology: typeof books
  states: { asking: { title: string }; resting: undefined }
  signals: { priced: Outcome<number>; closed: undefined }
}

const selling = respondent<Selling>({
  ontology: books,
  start: {
    request(talk, { content: title }) {
      talk.agent.state.waiting.push(talk.id)
      talk.converse(pricing, { to: 'prices@a', input: title, onEnd: 'priced' })
      // @ts-expect-error that signal carries no outcome
      talk.converse(pricing, { to: 'prices@a', input: title, onEnd: 'closed' })
      talk.enter('asking', { title })
      talk.enter('resting')
      // @ts-expect-error no such state
      talk.enter('askin', { title })
      // @ts-expect-error the state needs its data
      talk.enter('asking')
      // @ts-expect-error the ontology wants a number
      talk.reply({ performative: 'inform', content: title })
      // @ts-expect-error the ontology has no such word
      talk.reply({ performative: 'infrom', content: 3 })
    },
  },
  states: {
    asking: {
      signals: {
        priced(talk, outcome) {
          if ('error' in outcome) talk.send({ performative: 'failure', content: talk.data.title })
          else talk.send({ performative: 'inform', content: outcome.result })
          talk.end()
        },
      },
    },
    resting: {
      // @ts-expect-error this state has no data
      timeout: talk => talk.data.title,
    },
  },
})

// @ts-expect-error a declared state is missing
initiator<{ states: { one: undefined; two: undefined } }>({ start() {}, states: { one: {} } })

export class Shop extends RootAgent<{ waiting: ConversationId<Selling>[] }> {
  static conversations = { selling, pricing }

  start() {
    const id = converse(this, pricing, { to: 'prices@a', input: 'Emma', onEnd: 'priced' })
    signal(this, id, 'cancel')
    signal(this, selling, 'closed')
    // @ts-expect-error no such method
    converse(this, pricing, { to: 'prices@a', input: 'Emma', onEnd: 'pricd' })
    // @ts-expect-error the method takes another outcome
    converse(this, pricing, { to: 'prices@a', input: 'Emma', onEnd: 'named' })
    // @ts-expect-error the input is a title
    converse(this, pricing, { to: 'prices@a', input: 3 })
    // @ts-expect-error a respondent is started by a message
    converse(this, selling, { to: 'prices@a' })
    // @ts-expect-error no such signal
    signal(this, this.state.waiting[0]!, 'cancel')
  }

  priced(_outcome: Outcome<number>) {}

  named(_outcome: Outcome<string>) {}
}

// With no type argument, the agent is a `RootAgent` and content is `unknown`.
fipaRequest.respondent({
  serve: async duty => duty.inform(await duty.agent.use('warehouse').count()),
})
respondent({
  start: { ping: talk => talk.reply({ performative: 'pong', content: talk.agent.name }) },
})
