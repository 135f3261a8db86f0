// UITM as the UIAgent speaks it. INITIAL is its state outside a conversation.
import { type Draft, initiator, type Message, type Talk } from 'are-agents/agent'
import { homeOf } from '../../../formats/names.ts'
import {
  type MiningNews,
  miningLimits,
  type ServiceRequest,
  type UitmState,
} from '../formats/mining.ts'
import { received, sent } from './tracing.ts'

const protocol = 'UITM'
const { replyMs, delayMs, taskMs } = miningLimits

interface Client {
  agent: { name: string; tell(ticket: string, news: MiningNews): unknown }
  input: ServiceRequest
  states: {
    'SENT-1': ServiceRequest
    DELAY: ServiceRequest
    'SENT-2': undefined
    WAIT: undefined
    FAIL: string
  }
  signals: { cancel: string }
  /** A `MiningOutcome`, if the server is sound. */
  result: unknown
}

export const requesting = initiator<Client>({
  protocol,
  async start(talk, request) {
    await say(talk, { performative: 'Request-Service', content: request })
    talk.enter('SENT-1', request)
    await show(talk, 'SENT-1')
  },
  always: {
    failed: (talk, reason) => fail(talk, `${reason} Is ${homeOf(talk.partner)} up?`),
    timeout: talk => fail(talk, `${talk.partner} did not answer in time.`),
    signals: {
      async cancel(talk, reason) {
        await say(talk, { performative: 'cancel' })
        await fail(talk, reason)
      },
    },
  },
  states: {
    'SENT-1': {
      timeoutMs: replyMs,
      on: {
        ACK: respond,
        async NCK(talk, message) {
          await talk.agent.tell(talk.id, received(message))
          talk.enter('DELAY', talk.data)
          await show(talk, 'DELAY', reasonIn(message))
        },
      },
    },
    DELAY: {
      timeoutMs: delayMs,
      async timeout(talk) {
        await say(talk, { performative: 'Request-Service', content: talk.data })
        talk.enter('SENT-2')
        await show(talk, 'SENT-2')
      },
    },
    'SENT-2': {
      timeoutMs: replyMs,
      on: {
        ACK: respond,
        async NCK(talk, message) {
          await talk.agent.tell(talk.id, received(message))
          await fail(talk, reasonIn(message))
        },
      },
    },
    WAIT: {
      timeoutMs: taskMs + replyMs,
      on: {
        async AWAKE(talk, message) {
          await talk.agent.tell(talk.id, received(message))
          await show(talk, 'INITIAL')
          talk.end(message.content)
        },
      },
    },
    FAIL: {
      timeoutMs: 0,
      failed() {},
      async timeout(talk) {
        await show(talk, 'INITIAL')
        talk.fail(talk.data)
      },
    },
  },
})

async function respond(talk: Talk<Client>, ack: Message): Promise<void> {
  await talk.agent.tell(talk.id, received(ack))
  await say(talk, { performative: 'RSP' })
  talk.enter('WAIT')
  await show(talk, 'WAIT')
}

async function fail(talk: Talk<Client>, reason: string): Promise<void> {
  talk.enter('FAIL', reason)
  await show(talk, 'FAIL', reason)
}

async function say(talk: Talk<Client>, draft: Draft): Promise<void> {
  talk.send(draft)
  await talk.agent.tell(talk.id, sent(talk, protocol, draft))
}

function show(talk: Talk<Client>, state: UitmState, reason?: string): unknown {
  return talk.agent.tell(talk.id, { kind: 'state', state, reason })
}

function reasonIn({ content }: Message): string {
  return String(Object(content).reason).slice(0, 1000)
}
