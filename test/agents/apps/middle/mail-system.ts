// The Front-agent or Broker as it really runs. It serves many requests at once, letters take their
// time, each sender's stay in order, and any request may run out of time at any moment.
import assert from 'node:assert/strict'
import type { Book } from '../../../../agents/apps/middle/built-in/transitions.ts'
import type { System } from './explore.ts'
import { bitsOf, type Market } from './market.ts'

interface Provider {
  does: 'off' | 'on' | 'ended'
  /** The requests on their way to it. */
  inbox: string[]
  /** Its letters on their way to the middle agent. */
  outbox: string[]
}

interface State {
  book: Book
  requesters: ('idle' | 'waiting')[]
  providers: Provider[]
}

export function mailSystem(market: Market): System<State> {
  function* turn(state: State, letter: string): Generator<[string, State]> {
    for (const { book, actions } of market.turn(state.book, letter)) {
      let { providers, requesters } = state
      for (const { kind, id, provider } of actions as any[]) {
        assert.equal(requesters[id], 'waiting', `Requester ${id} is served twice`)
        if (kind === 'forward') {
          assert.ok(market.matches(Number(id), Number(provider)), `${provider} cannot serve ${id}`)
          assert.ok(!providers.some(({ inbox }) => inbox.includes(id)), `${id} is at two providers`)
          const { inbox } = providers[provider]
          providers = providers.with(provider, { ...providers[provider], inbox: [...inbox, id] })
        } else {
          requesters = requesters.with(id, 'idle')
          providers = providers.map(other => forgetting(other, id))
        }
      }
      yield [letter, { book, providers, requesters }]
    }
  }

  function* providerMoves(state: State, at: number): Generator<[string, State]> {
    const { does, inbox, outbox } = state.providers[at]
    const changed = (changes: Partial<Provider>) => ({
      ...state,
      providers: state.providers.with(at, { does, inbox, outbox, ...changes }),
    })
    if (outbox.length > 0) yield* turn(changed({ outbox: outbox.slice(1) }), outbox[0])
    if (inbox.length > 0) {
      const letter = `${does === 'on' ? 'answer' : 'unavailable'} ${inbox[0]}`
      yield [`${at} reads`, changed({ inbox: inbox.slice(1), outbox: [...outbox, letter] })]
    }
    if (does === 'ended') return
    if (does === 'on') yield [`${at} ends`, changed({ does: 'ended' })]
    // One notice under way for each provider keeps the system finite.
    if (outbox.some(letter => /offer|withdraw/.test(letter))) return
    yield [`${at} offers`, changed({ does: 'on', outbox: [...outbox, `offer ${at}`] })]
    if (does === 'on')
      yield [`${at} withdraws`, changed({ does: 'off', outbox: [...outbox, `withdraw ${at}`] })]
  }

  function* moves(state: State): Generator<[string, State]> {
    for (const at of market.providers) yield* providerMoves(state, at)
    for (const { id } of state.book.requests) yield* turn(state, `silence ${id}`)
    for (const [at, does] of state.requesters.entries()) {
      const now = next => ({ ...state, requesters: state.requesters.with(at, next) })
      if (does === 'idle') yield* turn(now('waiting'), `request ${at}`)
    }
  }
  return {
    initial: {
      book: market.empty,
      requesters: market.requesters.map(() => 'idle'),
      providers: market.providers.map(() => ({ does: 'off', inbox: [], outbox: [] })),
    },
    keyOf: ({ book, requesters, providers }) =>
      [
        market.numberOf(book),
        requesters,
        ...providers.map(({ does, inbox, outbox }) => `${does} ${inbox} ${outbox}`),
      ].join('|'),
    moves: state => [...moves(state)],
    waiting: ({ requesters }) => bitsOf(requesters, does => does !== 'idle'),
  }
}

/** A late letter about a closed request belongs to no conversation, and never reaches `step`. */
function forgetting({ does, inbox, outbox }: Provider, id: string): Provider {
  return {
    does,
    inbox: inbox.filter(other => other !== id),
    outbox: outbox.filter(letter => letter !== `answer ${id}` && letter !== `unavailable ${id}`),
  }
}
