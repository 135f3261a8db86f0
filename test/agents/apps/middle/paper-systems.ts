// The paper's three systems. Its agents act in step: a middle agent takes nothing new until it has
// dealt with the last request, and an offer or withdrawal is known to both sides at once.
import assert from 'node:assert/strict'
import type { Book, MiddleAction } from '../../../../agents/apps/middle/built-in/transitions.ts'
import type { System } from './explore.ts'
import { bitsOf, type Market } from './market.ts'

interface Shared {
  book: Book
  /** The letter that the middle agent has been handed, and has not yet acted on. */
  inbox?: string
  providers: ('off' | 'on' | 'serving' | 'refusing')[]
}

interface Matching extends Shared {
  /** As in the paper's processes, a requester keeps what it was told until its provider answers. */
  requesters: { does: 'nothing' | 'wait' | 'choose' | 'call'; told?: number[]; chosen?: number }[]
}

interface Mediating extends Shared {
  waiting: boolean[]
  /** What the middle agent has decided to send, and has not yet sent. */
  outbox: MiddleAction[]
}

export function matchmakerSystem(market: Market): System<Matching> {
  function* moves(state: Matching): Generator<[string, Matching]> {
    const { book, inbox, providers, requesters } = state
    const requester = (at, next) => ({ ...state, requesters: requesters.with(at, next) })
    if (!inbox) for (const [action, next] of advertisements(market, state)) yield [action, next]
    for (const turn of inbox ? market.turn(book, inbox) : []) {
      const [action] = turn.actions
      if (action?.kind !== 'tell') continue
      const told = action.listings.map(({ name }) => Number(name))
      const fitting = market.providers.filter(at => market.matches(Number(action.id), at))
      assert.ok(told.every(at => fitting.includes(at)))
      const next = told.length > 0 ? { does: 'choose', told } : { does: 'nothing' }
      yield [`tell ${action.id}`, { ...requester(action.id, next), book: turn.book, inbox: '' }]
    }
    for (const [at, { does, told = [], chosen = -1 }] of requesters.entries()) {
      if (does === 'nothing' && !inbox)
        yield [`request ${at}`, { ...requester(at, { does: 'wait' }), inbox: `find ${at}` }]
      for (const provider of does === 'choose' ? told : []) {
        const answer = { on: 'serving', off: 'refusing' }[providers[provider]]
        if (!answer) continue
        const next = requester(at, { does: 'call', told, chosen: provider })
        yield [`call ${at} ${provider}`, { ...next, providers: providers.with(provider, answer) }]
      }
      if (does !== 'call') continue
      const hasServed = providers[chosen] === 'serving'
      yield [
        `${hasServed ? 'reply' : 'refuse'} ${at} ${chosen}`,
        {
          ...requester(at, { does: 'nothing' }),
          providers: providers.with(chosen, hasServed ? 'on' : 'off'),
        },
      ]
    }
  }
  return {
    initial: { ...atFirst(market), requesters: market.requesters.map(() => ({ does: 'nothing' })) },
    keyOf: state =>
      [
        sharedKey(market, state),
        ...state.requesters.map(({ does, told, chosen }) => `${does}${told ?? ''}>${chosen ?? ''}`),
      ].join(' '),
    moves: state => [...moves(state)],
    waiting: ({ requesters }) => bitsOf(requesters, ({ does }) => does !== 'nothing'),
  }
}

/** The Front-agent's system, and the Broker's. */
export function mediatorSystem(market: Market): System<Mediating> {
  function* send(state: Mediating, [action, ...outbox]): Generator<[string, Mediating]> {
    const { providers, waiting } = state
    const { kind, id, provider } = action
    if (kind === 'forward') {
      assert.ok(market.matches(Number(id), Number(provider)), `${provider} cannot serve ${id}`)
      if (providers[provider] !== 'on') return
      const next = { ...state, outbox, providers: providers.with(provider, 'serving') }
      yield [`forward ${id} ${provider}`, next]
    } else if (waiting[id]) {
      yield [`${kind} ${id}`, { ...state, outbox, waiting: waiting.with(id, false) }]
    }
  }

  function* act(state: Mediating, letter: string): Generator<[string, Mediating]> {
    for (const { book, actions } of market.turn(state.book, letter)) {
      const next = { ...state, book, inbox: '' }
      yield* send(next, [...actions, ...state.outbox])
    }
  }

  function* moves(state: Mediating): Generator<[string, Mediating]> {
    const { book, inbox, outbox, providers, waiting } = state
    if (inbox) return yield* act(state, inbox)
    const serving = providers.indexOf('serving')
    if (serving >= 0) {
      const { id } = book.requests.find(it => it.provider && !outbox.some(({ id }) => id === it.id))
      const next = { ...state, inbox: `answer ${id}`, providers: providers.with(serving, 'on') }
      return yield [`reply ${serving}`, next]
    }
    if (outbox.length > 0) return yield* send(state, outbox)
    if (book.requests.some(request => request.provider)) return

    for (const [action, next, actions] of advertisements(market, state))
      yield [action, { ...next, outbox: actions }]
    for (const { id } of book.requests) yield* act(state, `silence ${id}`)
    for (const at of market.requesters.filter(at => !waiting[at])) {
      const letter = `request ${at}`
      const asked = { ...state, waiting: waiting.with(at, true) }
      // The paper has no action for holding a request: it is part of taking it.
      const held = market.turn(book, letter).find(({ actions }) => actions.length === 0)
      yield [letter, held ? { ...asked, book: held.book } : { ...asked, inbox: letter }]
    }
  }
  return {
    initial: { ...atFirst(market), waiting: market.requesters.map(() => false), outbox: [] },
    keyOf: state => JSON.stringify([sharedKey(market, state), state.waiting, state.outbox]),
    moves: state => [...moves(state)],
    waiting: ({ waiting }) => bitsOf(waiting, Boolean),
  }
}

/** As in the paper, the middle agent takes an offer only if it lacks it, and a withdrawal if not. */
function* advertisements<State extends Shared>(market: Market, state: State) {
  for (const [at, does] of state.providers.entries()) {
    const isListed = state.book.listings.some(({ name }) => Number(name) === at)
    if (does !== (isListed ? 'on' : 'off')) continue
    const letter = `${isListed ? 'withdraw' : 'offer'} ${at}`
    const providers = state.providers.with(at, isListed ? 'off' : 'on')
    for (const { book, actions } of market.turn(state.book, letter))
      yield [letter, { ...state, book, providers }, actions] as const
  }
}

function atFirst(market: Market): Shared {
  return { book: market.empty, inbox: '', providers: market.providers.map(() => 'off') }
}

function sharedKey(market: Market, { book, inbox, providers }: Shared): string {
  return `${market.numberOf(book)} ${inbox} ${providers}`
}
