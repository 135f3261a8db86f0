import assert from 'node:assert/strict'
import * as warehouse from '../../../../agents/apps/packages/built-in/index.ts'
import { decode, encode } from '../../../../agents/formats/state-codec.ts'
import { runTurn } from '../../../../agents/guest/turn.ts'
import { turnInput } from '../../guest/turn-input.ts'

const request = { sender: 'Asker3@lab-1', performative: 'request', replyWith: 'r' }

/** Returns what the turn tells the asker. */
async function answersOf(exportName: string, state: object, event) {
  const input = turnInput({ exportName, state: encode(state), event })
  const outcome = await runTurn(warehouse, input, assert.fail)
  return outcome.effects.map(({ to, draft }) => {
    assert.deepEqual([to, draft.inReplyTo], [[request.sender], 'r'])
    return decode(draft.content)
  })
}

describe('the warehouse agents, with the state that release 0.1.0 left', () => {
  it('end a search that was under way', async () => {
    const state = { searches: new Map([['search-1', { request }]]), count: 1 }
    const event = { kind: 'timer', method: 'silence', data: encode({ id: 'search-1', at: 0 }) }
    assert.deepEqual(await answersOf('DLAgent', state, event), [
      { kind: 'timed-out' },
      { kind: 'done' },
    ])
  })

  it('answer an order whose job was running', async () => {
    const state = { digest: '', orders: new Map([[7, request]]) }
    const event = { kind: 'job', method: 'stocked', data: encode({ id: 7, result: { added: 1 } }) }
    assert.deepEqual(await answersOf('CLAgent', state, event), [{ added: 1 }])
  })
})
