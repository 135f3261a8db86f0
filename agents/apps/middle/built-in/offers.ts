// The conversations about offers: a provider's lease, and the questions of those who look for one.
import { type Message, respondent, type Talk } from 'are-agents/agent'
import {
  middleLimits,
  middleProtocols,
  type OfferTerms,
  type Provider,
  readOffer,
  readWanted,
} from '../formats/offers.ts'
import { bookOf, decide, type Middle, type Orders, understood } from './decide.ts'
import type { Listing } from './transitions.ts'

interface Leasing {
  agent: Middle
  states: { listed: { leaseMs: number } }
  signals: Pick<Orders, 'release'>
}

/** It lasts as long as the offer. Only the provider is heard in it, so only that one can withdraw. */
export const leasing = respondent<Leasing>({
  protocol: middleProtocols.offer,
  start: { inform: list },
  states: {
    listed: {
      on: {
        // The terms stay as they are: a provider changes them with a new lease.
        inform(talk, { level }) {
          if (level === 'guest') unlist(talk)
          else talk.enter('listed', talk.data, { timeoutMs: talk.data.leaseMs })
        },
        cancel: unlist,
      },
      failed: unlist,
      timeout: unlist,
      signals: { release: talk => talk.end() },
    },
  },
})

export const matching = respondent<{ agent: Middle }>({
  protocol: middleProtocols.find,
  start: {
    'query-ref'(talk, message) {
      const wanted = understood(talk, message, readWanted)
      for (const action of wanted
        ? decide(talk.agent, { kind: 'find', id: talk.id, wanted })
        : []) {
        if (action.kind !== 'tell') continue
        talk.reply({ performative: 'inform', content: action.listings.map(providerOf) })
      }
    },
  },
})

export const listing = respondent<{ agent: Middle }>({
  protocol: middleProtocols.list,
  start: {
    'query-ref'(talk, { sender }) {
      const { role, here } = talk.agent
      const providers = bookOf(talk.agent).listings.map(providerOf)
      const mayName = role === 'Matchmaker' || sender === `User@${here.name}`
      const content = mayName ? providers : providers.map(({ name, owner, ...terms }) => terms)
      talk.reply({ performative: 'inform', content })
    },
  },
})

function list(talk: Talk<Leasing>, message: Message): void {
  const offer = understood(talk, message, readOffer)
  const reason = offer && enrol(talk, message, offer)
  if (reason) talk.reply({ performative: 'refuse', content: { reason } })
  if (offer && !reason)
    talk.enter('listed', { leaseMs: offer.leaseMs }, { timeoutMs: offer.leaseMs })
  else unlist(talk)
}

/** Returns why not, if the offer is not taken. */
function enrol(
  { agent, id }: Talk<Leasing>,
  { sender, owner, level }: Message,
  { leaseMs, ...terms }: OfferTerms,
): string | undefined {
  // Whoever may offer a capability may read the requests for it.
  if (level === 'guest') return `${agent.name} takes no offers from a guest's agents.`
  const entry = { ...terms, name: sender, owner, lease: id }
  if (decide(agent, { kind: 'offer', listing: entry }).length === 0) return undefined
  const { offers, offersPerOwner } = middleLimits
  return `${agent.name} lists at most ${offers} offers, and ${offersPerOwner} of one owner. Withdraw some.`
}

function unlist(talk: Talk<Leasing>): void {
  decide(talk.agent, { kind: 'withdraw', lease: talk.id })
  talk.end()
}

function providerOf({ lease, ...provider }: Listing): Provider {
  return provider
}
