import assert from 'node:assert/strict'
import type { Verdict } from '../../migration/frames.ts'
import {
  type Piece,
  type ReceiverEvent,
  type ReceiverStep,
  step,
} from '../../migration/receiver.ts'

const offer: ReceiverEvent = { kind: 'requestToSend' }
const lacks = (...lacking: Piece[]): ReceiverEvent => ({ kind: 'acceptable', lacking })
const gets = (piece: Piece): ReceiverEvent => ({ kind: 'piece', piece })
const pulls = (...pieces: Piece[]) => pieces.map(piece => ({ kind: 'pull', piece }))
const yes: Verdict = { kind: 'resumed' }
const no: Verdict = { kind: 'failed', reason: 'It is full.', transient: false }

const play = (...events: ReceiverEvent[]) =>
  events.reduce<ReceiverStep>(({ transfer }, event) => step(transfer, event), {
    transfer: { phase: 'new' },
    actions: [],
  })

describe('the receiver', () => {
  it('examines an offer, then accepts and pulls in one flight', () => {
    assert.deepEqual(play(offer).actions, [{ kind: 'examine' }])
    assert.deepEqual(play(offer, lacks('code', 0)).actions, [
      { kind: 'beginTransfer' },
      ...pulls('code', 0),
    ])
  })

  it('keeps eight pieces on their way', () => {
    const scene = [offer, lacks(...'abcdefghi', 0)]
    assert.deepEqual(play(...scene).actions.slice(1), pulls(...'abcdefgh'))
    assert.deepEqual(play(...scene, gets('c')).actions, [{ kind: 'keep' }, ...pulls('i')])
  })

  it('verifies once every piece has come, in whatever order', () => {
    const scene = [offer, lacks('code', 0), gets(0)]
    assert.deepEqual(play(...scene).actions, [{ kind: 'keep' }])
    assert.deepEqual(play(...scene, gets('code')).actions, [{ kind: 'verify' }])
  })

  it('ignores a piece that it does not await', () => {
    assert.deepEqual(play(gets(0)).actions, [])
    assert.deepEqual(play(offer, lacks('code', 0), gets('other')).actions, [])
    assert.deepEqual(play(offer, lacks('code', 0), gets('code'), gets('code')).actions, [])
  })

  it('pulls what it still lacks when the offer is repeated', () => {
    const scene = [offer, lacks('code', 0), gets('code'), offer]
    assert.deepEqual(play(...scene).actions, [{ kind: 'examine' }])
    assert.deepEqual(play(...scene, lacks(0)).actions.slice(1), pulls(0))
  })

  it('records a verdict before it tells it, also a refusal', () => {
    assert.deepEqual(play(offer, lacks(0), gets(0), { kind: 'verified', verdict: yes }).actions, [
      { kind: 'decide', verdict: yes },
      { kind: 'endTransfer', verdict: yes },
    ])
    assert.deepEqual(play(offer, { kind: 'unacceptable', verdict: no }).actions, [
      { kind: 'decide', verdict: no },
      { kind: 'beginTransfer', refusal: no },
    ])
  })

  it('answers from its record without a new check, and ignores all else', () => {
    for (const verdict of [yes, no]) {
      const transfer = { phase: 'decided', verdict } as const
      assert.deepEqual(step(transfer, offer), {
        transfer,
        actions: [{ kind: 'endTransfer', verdict }],
      })
      for (const event of [gets(0), lacks(0), { kind: 'verified', verdict: no } as const]) {
        assert.deepEqual(step(transfer, event), { transfer, actions: [] })
      }
    }
  })

  it('cannot say what it answered to a settled transfer, and does not take it up again', () => {
    assert.deepEqual(step({ phase: 'settled' }, offer), {
      transfer: { phase: 'settled' },
      actions: [{ kind: 'endTransfer', verdict: { kind: 'unknown' } }],
    })
  })
})
