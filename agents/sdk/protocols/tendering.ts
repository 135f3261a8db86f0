// The initiator of a contract net: it calls for proposals, chooses, and waits for the work.
import { initiator, type Talk, type Untyped } from '../conversations/machine.ts'
import type { AgentOf } from '../conversations/shape.ts'
import { callOff, type Incoming, type Options, type Outgoing, type Terms } from './duty.ts'

export interface Bid<T = Terms> {
  bidder: string
  proposal: Incoming<T, 'propose'>
}

/** How a contract net went. Each partner is in exactly one list. */
export interface Tender<T = Terms> {
  accepted: (Bid<T> & ({ result: Incoming<T, 'inform'> } | { error: string }))[]
  rejected: Bid<T>[]
  /** Those that refused, could not be reached or said nothing in time. */
  absent: { bidder: string; reason: string }[]
}

export type TenderingOptions<T> = Options<T> & {
  /** How long the accepted bidders have for the work. `timeoutMs` is for the proposals. */
  workTimeoutMs?: number
  /** Returns those of the bids that it accepts. The rest are rejected. */
  choose(
    bids: Bid<T>[],
    call: { agent: AgentOf<T>; task: Outgoing<T, 'cfp'> },
  ): Bid<T>[] | Promise<Bid<T>[]>
}

type AnyBid = Bid<Untyped>
type Collecting = { task: unknown; bids: AnyBid[]; absent: Tender['absent'] }
type Awarded = { working: AnyBid[]; tender: Tender<Untyped> }

interface Tendering {
  agent: unknown
  input: unknown
  result: Tender<Untyped>
  states: { collecting: Collecting; awarded: Awarded }
  signals: { cancel: undefined }
}

export function tendering(protocol: string, options: TenderingOptions<Untyped>): unknown {
  const { ontology, language, timeoutMs, workTimeoutMs } = options

  async function award(talk: Talk<Tendering, Collecting>): Promise<void> {
    const { task, bids, absent } = talk.data
    const chosen = await options.choose([...bids], { agent: talk.agent, task })
    const winners = new Set(chosen.map(({ bidder }) => bidder))
    const working = bids.filter(({ bidder }) => winners.has(bidder))
    const rejected = bids.filter(({ bidder }) => !winners.has(bidder))
    const bidders = new Set(bids.map(({ bidder }) => bidder))
    for (const bidder of talk.partners.filter(partner => !bidders.has(partner))) {
      absent.push({ bidder, reason: `${bidder} made no proposal in time.` })
    }
    for (const { bidder, proposal } of bids) {
      const performative = winners.has(bidder) ? 'accept-proposal' : 'reject-proposal'
      talk.send({ performative, content: proposal }, bidder)
    }
    for (const { bidder } of rejected) talk.drop(bidder)
    const tender = { accepted: [], rejected, absent }
    if (working.length === 0) talk.end(tender)
    else talk.enter('awarded', { working, tender })
  }

  function awardIfAllHeard(talk: Talk<Tendering, Collecting>): Promise<void> | undefined {
    return talk.data.bids.length === talk.partners.length ? award(talk) : undefined
  }

  return initiator<Tendering>({
    protocol,
    ontology,
    language,
    start(talk, task) {
      if (talk.partners.length === 0) return talk.end({ accepted: [], rejected: [], absent: [] })
      talk.send({ performative: 'cfp', content: task })
      talk.enter('collecting', { task, bids: [], absent: [] })
    },
    states: {
      collecting: {
        timeoutMs,
        on: {
          propose(talk, { content }) {
            withdraw(talk)
            talk.data.bids.push({ bidder: talk.partner, proposal: content })
            return awardIfAllHeard(talk)
          },
        },
        failed(talk, reason) {
          withdraw(talk)
          talk.drop()
          talk.data.absent.push({ bidder: talk.partner, reason })
          return awardIfAllHeard(talk)
        },
        timeout: award,
      },
      awarded: {
        timeoutMs: workTimeoutMs,
        on: {
          inform: (talk, { content }) => settle(talk, { result: content }),
          propose(talk, { content }) {
            if (talk.data.working.some(({ bidder }) => bidder === talk.partner)) return
            talk.reply({ performative: 'reject-proposal', content })
            talk.drop()
          },
        },
        failed: (talk, error) => settle(talk, { error }),
        timeout(talk) {
          const { working, tender } = talk.data
          for (const bid of working) {
            talk.send({ performative: 'cancel' }, bid.bidder)
            tender.accepted.push({ ...bid, error: `${bid.bidder} did not report in time.` })
          }
          talk.end(tender)
        },
      },
    },
    always: { signals: { cancel: callOff } },
  })
}

/** A bidder's later word replaces its proposal. */
function withdraw({ data, partner }: Talk<Tendering, Collecting>): void {
  data.bids = data.bids.filter(({ bidder }) => bidder !== partner)
}

function settle(
  talk: Talk<Tendering, Awarded>,
  outcome: { result: unknown } | { error: string },
): void {
  const { working, tender } = talk.data
  const bid = working.find(({ bidder }) => bidder === talk.partner)
  talk.drop()
  if (!bid) return
  tender.accepted.push({ ...bid, ...outcome })
  talk.data.working = working.filter(other => other !== bid)
  if (talk.data.working.length === 0) talk.end(tender)
}
