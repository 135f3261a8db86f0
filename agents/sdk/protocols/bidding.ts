// The respondent of a contract net: it proposes, and does the work if it is accepted.
import { defaultTimeoutMs } from '../../formats/conversation.ts'
import { respondent, type Untyped } from '../conversations/machine.ts'
import type { AgentOf, ConversationId, MessageOf } from '../conversations/shape.ts'
import {
  type AnyTalk,
  acceptCancel,
  assign,
  close,
  type Duty,
  type DutySignals,
  type Incoming,
  type Options,
  type Outgoing,
  working,
} from './duty.ts'

export type BiddingSignals<T> = DutySignals<T> & { propose: Outgoing<T, 'propose'>; refuse: string }

/** A call for proposals. If neither method is called, it waits for a signal of either name. */
interface Call<T> {
  readonly id: ConversationId<{ signals: BiddingSignals<T> }>
  readonly agent: AgentOf<T>
  propose(proposal: Outgoing<T, 'propose'>): void
  refuse(reason: string): void
}

interface Contract<T> {
  task: Incoming<T, 'cfp'>
  proposal: Outgoing<T, 'propose'>
}

export type BiddingOptions<T> = Options<T> & {
  /** How long a duty that was left open may take. `timeoutMs` is for the verdict on a proposal. */
  workTimeoutMs?: number
  bid(call: Call<T>, message: MessageOf<T, 'cfp'>): unknown
  perform(duty: Duty<T>, contract: Contract<T>): unknown
  /** A proposal was rejected or never judged, or its work is no longer wanted. */
  dropped?(duty: Pick<Duty<T>, 'id' | 'agent'>, contract: Contract<T>): unknown
}

type Considering = { task: unknown; replyBy: number }

/** A sender's `replyBy` must not hold a conversation open for ever. */
const longestCallMs = 30 * 24 * 60 * 60 * 1000

export function bidding(protocol: string, options: BiddingOptions<Untyped>): unknown {
  const { ontology, language, timeoutMs = defaultTimeoutMs, workTimeoutMs } = options
  const onDropped = ({ id, agent, data }: AnyTalk): unknown =>
    options.dropped?.({ id: String(id), agent }, data as Contract<Untyped>)
  const lose = (talk: AnyTalk): unknown => {
    talk.end()
    return onDropped(talk)
  }
  // No verdict can be expected before the call has closed.
  const patience = (talk: AnyTalk, replyBy: number): { timeoutMs: number } => ({
    timeoutMs: Math.min(Math.max(replyBy - talk.now, 0), longestCallMs) + timeoutMs,
  })
  const propose = (talk: AnyTalk, { task, replyBy }: Considering, proposal: unknown): void => {
    talk.send({ performative: 'propose', content: proposal })
    talk.enter('proposed', { task, proposal }, patience(talk, replyBy))
  }

  return respondent<Untyped>({
    protocol,
    ontology,
    language,
    start: {
      async cfp(talk, message) {
        const considering = { task: message.content, replyBy: message.replyBy ?? 0 }
        let isOpen = true
        const call: Call<Untyped> = {
          id: String(talk.id),
          agent: talk.agent,
          propose(proposal) {
            isOpen = false
            propose(talk, considering, proposal)
          },
          refuse(reason) {
            isOpen = false
            close(talk, 'refuse', { reason })
          },
        }
        await options.bid(call, message)
        if (isOpen) talk.enter('considering', considering, patience(talk, considering.replyBy))
      },
    },
    states: {
      considering: {
        on: { cancel: acceptCancel },
        signals: {
          propose: (talk, proposal) => propose(talk, talk.data as Considering, proposal),
          refuse: (talk, reason) => close(talk, 'refuse', { reason }),
        },
      },
      proposed: {
        on: {
          async 'accept-proposal'(talk) {
            const contract = talk.data as Contract<Untyped>
            const isOpen = await assign(talk, duty => options.perform(duty, contract))
            if (isOpen) talk.enter('working', contract)
          },
          'reject-proposal': lose,
          cancel(talk, message) {
            acceptCancel(talk, message)
            return onDropped(talk)
          },
        },
        failed: lose,
        timeout: lose,
      },
      working: { timeoutMs: workTimeoutMs, ...working(onDropped) },
    },
  })
}
