// UITA, by which the TAAgent tells the UIAgent how a task goes, and asks the user.
import {
  type ConversationId,
  initiator,
  type Message,
  respondent,
  type Talk,
} from 'are-agents/agent'
import {
  type Answer,
  type MiningNews,
  type MiningQuestion,
  miningLimits,
} from '../formats/mining.ts'
import { refusal } from './senders.ts'
import { received, sent } from './tracing.ts'

const protocol = 'UITA'

type Asker = ConversationId<{ signals: { answered: Answer } }>

interface Analyst {
  input: { ticket: string; isTraced: boolean }
  states: { telling: boolean; asking: { isTraced: boolean; asker: Asker } }
  signals: { tell: MiningNews; ask: { question: MiningQuestion; asker: string }; close: undefined }
}

export const informing = initiator<Analyst>({
  protocol,
  start(talk, { ticket, isTraced }) {
    talk.send({ performative: 'propose', content: { ticket } })
    talk.enter('telling', isTraced)
  },
  always: {
    // The task goes on without its audience, and its result goes by UITM.
    failed() {},
    signals: {
      close(talk) {
        talk.send({ performative: 'cancel' })
        talk.end()
      },
    },
  },
  states: {
    telling: {
      timeoutMs: Infinity,
      otherwise() {},
      signals: {
        tell: (talk, news) => tell(talk, talk.data, news),
        ask(talk, { question, asker }) {
          const draft = { performative: 'query-ref', content: question }
          tell(talk, talk.data, sent(talk, protocol, draft))
          talk.send(draft)
          talk.enter('asking', { isTraced: talk.data, asker: asker as Asker })
        },
      },
    },
    asking: {
      timeoutMs: miningLimits.questionMs,
      on: {
        inform(talk, message) {
          tell(talk, talk.data.isTraced, received(message))
          pass(talk, Object(message.content))
        },
      },
      failed: talk => pass(talk, {}),
      timeout(talk) {
        tell(talk, false, { kind: 'question' })
        pass(talk, {})
      },
    },
  },
})

function tell(talk: Talk<Analyst>, isTraced: boolean, news: MiningNews): void {
  if (news.kind === 'message' && !isTraced) return
  talk.send({ performative: 'inform', content: news, expiresInMs: miningLimits.replyMs })
}

function pass(talk: Talk<Analyst, Analyst['states']['asking']>, answer: Answer): void {
  const { isTraced, asker } = talk.data
  talk.signal(asker, 'answered', answer)
  talk.enter('telling', isTraced)
}

interface Audience {
  agent: {
    /** Returns whether that agent is at work on the request with that ticket. */
    attach(ticket: string, analyst: string, conversation: string): boolean
    isAttended(ticket: string): boolean
    tell(ticket: string, news: MiningNews): unknown
  }
  /** The ticket. */
  states: { listening: string }
  signals: { answer: Answer }
}

export const listening = respondent<Audience>({
  protocol,
  start: {
    propose(talk, { sender, content }) {
      const ticket = String(Object(content).ticket)
      if (talk.agent.attach(ticket, sender, talk.id)) talk.enter('listening', ticket)
      else talk.reply(refusal('No such request is waiting here.'))
    },
  },
  states: {
    listening: {
      timeoutMs: miningLimits.taskMs,
      on: {
        inform: (talk, { content }) => talk.agent.tell(talk.data, content as MiningNews),
        'query-ref'(talk, { content }: Message) {
          if (!talk.agent.isAttended(talk.data))
            return talk.reply({ performative: 'inform', content: {} })
          return talk.agent.tell(talk.data, {
            kind: 'question',
            question: content as MiningQuestion,
          })
        },
        cancel: talk => talk.end(),
      },
      signals: {
        answer(talk, answer) {
          talk.reply({ performative: 'inform', content: answer })
          return talk.agent.tell(talk.data, { kind: 'question' })
        },
      },
    },
  },
})
