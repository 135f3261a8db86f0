// The two conversations of a request that goes through a Front-agent or Broker: one with the
// requester, and one with each provider that is tried.
import {
  type ConversationId,
  initiator,
  type Message,
  type Outcome,
  respondent,
  type Talk,
} from 'are-agents/agent'
import { localNameOf } from '../../../formats/names.ts'
import { encodeAsTree } from '../../../formats/state-codec.ts'
import {
  middleLimits,
  middleProtocols,
  readRequest,
  type ServiceRequest,
} from '../formats/offers.ts'
import { decide, type Middle, type Orders, understood } from './decide.ts'
import type { FailureCause } from './transitions.ts'

type Answer = Pick<Message, 'performative' | 'content'>
type Attempt = { kind: 'answer'; answer: Answer } | { kind: 'unavailable' | 'silence' }

interface Forwarding {
  input: ServiceRequest
  states: { waiting: undefined }
  signals: { close: undefined }
  result: Attempt
}

interface OpenRequest {
  request: ServiceRequest
  dueAt: number
  attempt?: ConversationId<Forwarding>
  answer?: Answer
}

interface Mediating {
  agent: Middle
  states: { open: OpenRequest }
  signals: Orders & { attempted: Outcome<Attempt> }
}

export const forwarding = initiator<Forwarding>({
  protocol: middleProtocols.serve,
  start(talk, request) {
    const { timeoutMs } = request
    talk.send({
      performative: 'request',
      content: request,
      replyBy: talk.now + timeoutMs,
      expiresInMs: Math.min(timeoutMs, middleLimits.handOverMs),
    })
    talk.enter('waiting')
  },
  states: {
    waiting: {
      // The conversation with the requester keeps the time, and closes this one.
      timeoutMs: Infinity,
      on: {
        agree() {},
        refuse: declined,
        failure: declined,
        'not-understood': declined,
        sorry: declined,
      },
      otherwise: (talk, { performative, content }) =>
        talk.end({ kind: 'answer', answer: { performative, content } }),
      signals: { close: talk => talk.end({ kind: 'silence' }) },
    },
  },
})

export const mediating = respondent<Mediating>({
  protocol: middleProtocols.serve,
  start: {
    request(talk, message) {
      const request = understood(talk, message, readRequest)
      if (!request) return
      const { capability, where, timeoutMs } = request
      const chars = encodeAsTree(request).length
      const open = { id: talk.id, owner: message.owner, capability, where, chars }
      decide(talk.agent, { kind: 'request', request: open })
      const data = { request: { ...request, level: message.level }, dueAt: talk.now + timeoutMs }
      talk.enter('open', data, { timeoutMs })
    },
  },
  states: {
    open: {
      on: { cancel: abandon },
      failed: abandon,
      timeout(talk) {
        decide(talk.agent, { kind: 'silence', id: talk.id })
        // Only until the decision comes, later in this turn.
        talk.enter('open', talk.data)
      },
      signals: {
        forward(talk, { provider }) {
          const { request, dueAt } = talk.data
          const input = { ...request, timeoutMs: Math.max(1, dueAt - talk.now) }
          talk.data.attempt = talk.converse(forwarding, { to: provider, input, onEnd: 'attempted' })
        },
        attempted(talk, outcome) {
          const attempt: Attempt = 'result' in outcome ? outcome.result : { kind: 'silence' }
          if (attempt.kind === 'answer') talk.data.answer = attempt.answer
          decide(talk.agent, { kind: attempt.kind, id: talk.id })
        },
        relay: talk => close(talk, talk.data.answer),
        fail(talk, { cause }) {
          const reason = explain(talk.agent, talk.data.request, cause)
          close(talk, { performative: 'failure', content: { reason } })
        },
      },
    },
  },
})

function declined(talk: Talk<Forwarding>, message: Message): void {
  const attempt = attemptOf(message)
  if (attempt) talk.end(attempt)
}

/** Nothing, if delivery was only not confirmed: the provider may still answer. */
function attemptOf({ sender, performative, content }: Message): Attempt | undefined {
  const { reason = content, withdrawn, arrived } = Object(content)
  if (localNameOf(sender) === 'HAD') {
    if (arrived === 'unconfirmed') return undefined
    return { kind: arrived === 'no' ? 'unavailable' : 'silence' }
  }
  if (withdrawn === true) return { kind: 'unavailable' }
  // The failure of a turn names its agent, so only the reason is passed on, without the name.
  const said = typeof reason === 'string' ? reason : `${sender} answered with "${performative}".`
  const hidden = { reason: said.replaceAll(sender, 'The provider') }
  return { kind: 'answer', answer: { performative, content: hidden } }
}

/** The requester has ended or given up, so the failure that is decided here goes to no one. */
function abandon(talk: Talk<Mediating, OpenRequest>): void {
  decide(talk.agent, { kind: 'silence', id: talk.id })
  close(talk)
}

function close(talk: Talk<Mediating, OpenRequest>, answer?: Answer): void {
  if (answer) talk.reply(answer)
  if (talk.data.attempt) talk.signal(talk.data.attempt, 'close')
  talk.end()
}

function explain({ name, role }: Middle, request: ServiceRequest, cause: FailureCause): string {
  const { capability, timeoutMs } = request
  switch (cause) {
    case 'unmatched': {
      const waited = role === 'Broker' ? `, and none came within ${timeoutMs} ms` : ''
      return `${name} has no offer of "${capability}" that fits${waited}. \`are services\` lists the offers.`
    }
    case 'unanswered':
      return `The provider of "${capability}" did not answer ${name} in time. It may have done the work.`
    case 'busy':
      return `${name} has no room for this request. Ask again later, or with less content.`
  }
}
