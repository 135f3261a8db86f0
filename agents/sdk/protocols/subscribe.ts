// FIPA's subscribe protocol.
import { localNameOf } from '../../formats/names.ts'
import {
  type Initiator,
  type Respondent,
  respondent,
  type Untyped,
} from '../conversations/machine.ts'
import type { AgentOf, ConversationId, MessageOf, None } from '../conversations/shape.ts'
import {
  type AnyTalk,
  acceptCancel,
  agree,
  askingOne,
  close,
  type Incoming,
  type Options,
  type Outgoing,
  type Terms,
} from './duty.ts'

const protocol = 'fipa-subscribe'
/** Nothing tells a publisher that a command has stopped waiting. */
const longestCommandMs = 60 * 60_000

type Subscribing<T> = {
  agent: AgentOf<T>
  input: Outgoing<T, 'subscribe'>
  signals: { cancel: undefined }
}

type Publishing<T> = { signals: { inform: Outgoing<T, 'inform'>; failure: string } }

type SubscribingOptions<T> = Options<T> & {
  notified(
    subscription: { id: ConversationId<Subscribing<T>>; agent: AgentOf<T> },
    message: MessageOf<T, 'inform'>,
  ): unknown
}

interface Subscription<T> {
  readonly id: ConversationId<Publishing<T>>
  readonly agent: AgentOf<T>
  /** Sends this subscriber a first notification. */
  inform(news: Outgoing<T, 'inform'>): void
  refuse(reason: string): void
}

type PublishingOptions<T> = Options<T> & {
  /** The subscription stands unless this refuses it. */
  subscribed?(subscription: Subscription<T>, message: MessageOf<T, 'subscribe'>): unknown
  /** Whether a subscriber gets the news. `topic` is the content of its `subscribe`. */
  wants?(topic: Incoming<T, 'subscribe'>, news: Outgoing<T, 'inform'>): boolean
}

export const fipaSubscribe = {
  /** `timeoutMs` is for the first answer. It then lasts until either side ends it. */
  initiator<T extends Terms = None>(options: SubscribingOptions<T>): Initiator<Subscribing<T>> {
    return subscribing(options as never) as Initiator<Subscribing<T>>
  },
  /** `timeoutMs` is how long a subscription lasts, by default for ever. */
  respondent<T extends Terms = None>(options?: PublishingOptions<T>): Respondent<Publishing<T>> {
    return publishing(options as never) as Respondent<Publishing<T>>
  },
}

function subscribing(options: SubscribingOptions<Untyped>): unknown {
  const { timeoutMs } = options
  const notify = ({ id, agent }: AnyTalk, message: MessageOf<Untyped, 'inform'>): unknown =>
    options.notified({ id: String(id), agent }, message)
  return askingOne(protocol, 'subscribe', options, {
    states: {
      asked: {
        timeoutMs,
        on: {
          agree: talk => talk.enter('subscribed'),
          // The agreement is optional.
          inform(talk, message) {
            talk.enter('subscribed')
            return notify(talk, message)
          },
        },
      },
      subscribed: { timeoutMs: Infinity, on: { inform: notify } },
    },
    always: { signals: { cancel: talk => close(talk, 'cancel') } },
  })
}

function publishing(options: PublishingOptions<Untyped> = {}): unknown {
  const { ontology, language, timeoutMs = Infinity } = options
  return respondent<Untyped>({
    protocol,
    ontology,
    language,
    start: {
      async subscribe(talk, message) {
        const first: unknown[] = []
        let reason: string | undefined
        const subscription: Subscription<Untyped> = {
          id: String(talk.id),
          agent: talk.agent,
          inform: news => first.push(news),
          refuse(why) {
            reason = String(why)
          },
        }
        await options.subscribed?.(subscription, message)
        if (reason !== undefined) return close(talk, 'refuse', { reason })
        agree(talk, message)
        for (const content of first) talk.reply({ performative: 'inform', content })
        if (!isCommand(talk)) talk.enter('subscribed', message.content)
        else if (first.length === 0 && message.protocol === undefined) {
          const wait = { timeoutMs: Math.min(timeoutMs, longestCommandMs) }
          talk.enter('subscribed', message.content, wait)
        }
      },
    },
    states: {
      subscribed: {
        timeoutMs,
        on: { cancel: acceptCancel },
        signals: {
          inform(talk, content) {
            if (options.wants?.(talk.data, content) === false) return
            talk.send({ performative: 'inform', content })
            if (isCommand(talk)) talk.end()
          },
          failure: (talk, reason) => close(talk, 'failure', { reason }),
        },
        timeout: talk => close(talk, 'failure', { reason: 'The subscription has run out.' }),
      },
    },
  })
}

/** `are send` reads one answer, so its subscription ends with that. */
function isCommand({ partner }: AnyTalk): boolean {
  return localNameOf(partner) === 'User'
}
