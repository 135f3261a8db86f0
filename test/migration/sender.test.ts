import assert from 'node:assert/strict'
import { chunkBytes } from '../../crypto/bundle.ts'
import type { ReceiverFrame, Verdict } from '../../migration/frames.ts'
import { begin, resumeAfterRestart, type SenderEvent, step } from '../../migration/sender.ts'

const terms = { dataBytes: chunkBytes + 1, timeoutMs: 30_000 }
const hears = (frame: ReceiverFrame): SenderEvent => ({ kind: 'frame', frame })
const pull = (offset: number) => hears({ port: 'transferData', id: 1, offset })
const ending = (verdict: Verdict) => hears({ port: 'endTransfer', id: 1, verdict })
const silence: SenderEvent = { kind: 'silence' }
const no: Verdict = { kind: 'failed', reason: 'It is full.', transient: false }

const play = (events: SenderEvent[], start = begin(terms)) =>
  events.reduce(({ transfer }, event) => step(transfer!, event), start)

/** Lets up to 20 waits run out. */
function throughSilence(start: ReturnType<typeof begin>) {
  const waits: number[] = []
  let last = start
  while (last.transfer && waits.length < 20) {
    waits.push(last.actions.find(action => action.kind === 'wait')!.ms)
    last = step(last.transfer, silence)
  }
  return { waits, actions: last.actions }
}

describe('the sender', () => {
  it('offers, serves what is pulled, and hands over at the verdict', () => {
    const wait = { kind: 'wait', ms: 2000 }
    const hash = 'a'.repeat(64)
    const scene = [hears({ port: 'transferResource', id: 1, hash }), pull(0), pull(chunkBytes)]
    assert.deepEqual(play([]).actions, [{ kind: 'requestToSend' }, wait])
    assert.deepEqual(play(scene.slice(0, 1)).actions, [{ kind: 'sendResource', hash }, wait])
    assert.deepEqual(play(scene).actions, [{ kind: 'sendData', offset: chunkBytes }, wait])
    assert.deepEqual(play([...scene, ending({ kind: 'resumed' })]), {
      actions: [{ kind: 'handOver' }],
    })
  })

  it('is in doubt from the last byte on, also where that ends a full chunk', () => {
    assert.equal(play([pull(0)]).transfer?.released, false)
    assert.equal(play([pull(chunkBytes), pull(0)]).transfer?.released, true)
    const oneChunk = begin({ ...terms, dataBytes: chunkBytes })
    assert.equal(play([pull(0)], oneChunk).transfer?.released, true)
  })

  it('asks less and less often, and gives up exactly at the timeout', () => {
    assert.deepEqual(throughSilence(begin(terms)), {
      waits: [2000, 4000, 8000, 8000, 8000],
      actions: [{ kind: 'takeBack', cause: 'silence' }],
    })
    assert.deepEqual(throughSilence(begin({ ...terms, timeoutMs: 2500 })).waits, [2000, 500])
  })

  it('counts the timeout anew after each pull', () => {
    const { waits } = throughSilence(play([silence, silence, silence, pull(0)]))
    assert.deepEqual(waits, throughSilence(begin(terms)).waits)
  })

  it('offers again on a new link, without putting off the timeout', () => {
    assert.deepEqual(play([silence, { kind: 'linkUp' }]), {
      transfer: play([silence]).transfer,
      actions: [{ kind: 'requestToSend' }],
    })
  })

  it('keeps asking once the last byte has left, and after a restart', () => {
    for (const inDoubt of [play([pull(chunkBytes)]), resumeAfterRestart(terms)]) {
      assert.deepEqual(throughSilence(inDoubt).actions, [
        { kind: 'requestToSend' },
        { kind: 'wait', ms: 8000 },
      ])
    }
  })

  it('takes the agent back at a no, in doubt or not', () => {
    const refused = hears({ port: 'beginTransfer', id: 1, refusal: no })
    for (const scene of [[refused], [pull(chunkBytes), refused], [pull(chunkBytes), ending(no)]]) {
      assert.deepEqual(play(scene), { actions: [{ kind: 'takeBack', cause: no }] })
    }
  })

  it('does not believe a yes before the last byte has left', () => {
    assert.deepEqual(play([pull(0), ending({ kind: 'resumed' })]), {
      transfer: play([pull(0)]).transfer,
      actions: [],
    })
  })

  it('holds the copy if the receiver cannot say, but only when in doubt', () => {
    const cause: Verdict = { kind: 'unknown' }
    assert.deepEqual(play([pull(chunkBytes), ending(cause)]), { actions: [{ kind: 'hold' }] })
    assert.deepEqual(play([ending(cause)]), { actions: [{ kind: 'takeBack', cause }] })
  })
})
