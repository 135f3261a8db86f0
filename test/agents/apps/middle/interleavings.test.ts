import assert from 'node:assert/strict'
import { step } from '../../../../agents/apps/middle/built-in/transitions.ts'
import { explore } from './explore.ts'
import { mailSystem } from './mail-system.ts'
import { Market } from './market.ts'
import { matchmakerSystem, mediatorSystem } from './paper-systems.ts'

// `explore` adds a field for a deadlock or a starved requester, so these comparisons rule both out.
describe("all interleavings of the paper's system", () => {
  const rows = [
    ['FrontAgent', 2, 56, 92],
    ['FrontAgent', 3, 160, 268],
    ['FrontAgent', 4, 416, 704],
    ['FrontAgent', 5, 1024, 1744],
    ['Matchmaker', 2, 608, 2272],
    // The rest are this code's own counts. node/apps/middle/README.md sets them beside the paper's.
    ['Matchmaker', 3, 10_112, 49_920],
    ['Broker', 2, 76, 132],
    ['Broker', 3, 274, 492],
  ] as const
  for (const [role, size, states, transitions] of rows) {
    it(`with a ${role} and ${size} requesters are ${states} states, none of them stuck`, () => {
      const market = new Market(role, size)
      const system = role === 'Matchmaker' ? matchmakerSystem(market) : mediatorSystem(market)
      assert.deepEqual(explore<any>(system), { states, transitions })
    })
  }
})

describe('all interleavings with mail that takes time, timeouts and providers that end', () => {
  for (const role of ['FrontAgent', 'Broker'] as const) {
    it(`leave no requester of a ${role} waiting`, () => {
      const { states, deadlock, starvation } = explore(mailSystem(new Market(role, 1)))
      assert.ok(states > 500)
      assert.deepEqual([deadlock, starvation], [undefined, undefined])
    })
  }
})

describe('a fault planted in the transitions', () => {
  const without = kind => (book, event, situation) => {
    const next = step(book, event, situation)
    return { ...next, actions: next.actions.filter(action => action.kind !== kind) }
  }

  it('is found as a deadlock, if a Matchmaker says nothing when nobody matches', () => {
    const mute = (book, event, situation) =>
      book.listings.length === 0
        ? without('tell')(book, event, situation)
        : step(book, event, situation)
    const { deadlock } = explore(matchmakerSystem(new Market('Matchmaker', 2, mute)))
    assert.deepEqual(deadlock, ['request 0'])
  })

  it('is found as a deadlock, if a Front-agent ignores withdrawals', () => {
    const clinging = (book, event, situation) =>
      event.kind === 'withdraw' ? { book, actions: [] } : step(book, event, situation)
    const { deadlock } = explore(mediatorSystem(new Market('FrontAgent', 2, clinging)))
    assert.deepEqual(deadlock, ['offer 0', 'withdraw 0', 'request 1'])
  })

  it('is found as starvation, if a Broker drops a request without a word', () => {
    const { starvation } = explore(mailSystem(new Market('Broker', 1, without('fail'))))
    assert.deepEqual(starvation, ['request 0', 'silence 0'])
  })

  it("gives the paper's own Broker table, if as printed an offer is dropped once it has served", () => {
    const printed = (book, event, situation) => {
      const next = step(book, event, situation)
      if (event.kind !== 'offer' || next.actions.length === 0) return next
      return { ...next, book: { ...next.book, listings: book.listings } }
    }
    const counts = [2, 3].map(size => explore(mediatorSystem(new Market('Broker', size, printed))))
    assert.deepEqual(counts, [
      { states: 293, transitions: 464 },
      { states: 1788, transitions: 2997 },
    ])
  })
})
