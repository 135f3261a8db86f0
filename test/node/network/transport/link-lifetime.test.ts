import assert from 'node:assert/strict'
import fc from 'fast-check'
import {
  LinkLifetime,
  type LinkLifetimeFrame,
} from '../../../../node/network/transport/link-lifetime.ts'

/** One end of a link. Its frames and its control frames travel on streams of their own. */
function end() {
  const state = { control: [] as LinkLifetimeFrame[], inFlight: 0, lost: 0, isRetired: false }
  const tell = (frame: any) => void state.control.push(frame)
  const retired = () => {
    state.isRetired = true
  }
  const session = { tell, sendLast: tell, close() {} }
  const lifetime = new LinkLifetime(session, false, false, { changed() {}, resumed() {}, retired })
  return Object.assign(state, { lifetime })
}

type End = ReturnType<typeof end>

const steps: Record<string, (here: End, there: End) => void> = {
  send(here) {
    if (here.isRetired || here.lifetime.isRetiring) return
    here.lifetime.countSent()
    here.inFlight++
  },
  retire: here => here.isRetired || here.lifetime.retire(),
  frameArrives(here, there) {
    if (here.inFlight === 0) return
    here.inFlight--
    if (there.isRetired) here.lost++
    else there.lifetime.countReceived()
  },
  controlArrives(here, there) {
    const frame = here.control.shift()
    if (frame && !there.isRetired) there.lifetime.hear(frame)
  },
}

describe('retiring an idle link', () => {
  it('loses no frame and leaves no side waiting, however the two interleave', () => {
    const step = fc.tuple(fc.constantFrom(...Object.values(steps)), fc.boolean())
    let retirements = 0
    const property = fc.property(fc.array(step, { maxLength: 30, size: 'max' }), story => {
      const [a, b] = [end(), end()]
      for (const [take, isA] of story) take(isA ? a : b, isA ? b : a)
      while (a.control.length + b.control.length + a.inFlight + b.inFlight > 0) {
        for (const take of [steps.controlArrives!, steps.frameArrives!]) {
          take(a, b)
          take(b, a)
        }
      }
      assert.equal(a.lost + b.lost, 0)
      assert.equal(a.isRetired, b.isRetired)
      assert.ok(a.isRetired || !(a.lifetime.isRetiring || b.lifetime.isRetiring))
      retirements += Number(a.isRetired)
    })
    fc.assert(property, { seed: 1, numRuns: 3000 })
    assert.ok(retirements > 100)
  })
})
