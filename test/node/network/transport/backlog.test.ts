import assert from 'node:assert/strict'
import { KiB, minute, networkLimits, second } from '../../../../node/limits.ts'
import { afterNoAnswer } from '../../../../node/network/transport/answer-timer.ts'
import { Backlog } from '../../../../node/network/transport/backlog.ts'

/** When a wait of 10 s for an answer runs out, if those things happen at those times. */
function timeoutWith(events: Record<number, (backlog: Backlog) => void>): number {
  let now = 0
  let timer = { at: 0, action() {} }
  let hasRunOut = false
  const backlog = new Backlog(
    () => {},
    () => now,
  )
  const network = { link: () => ({ clearForMs: () => backlog.clearForMs }) as any }
  const after = (ms: number, action: () => void) => {
    timer = { at: now + ms, action }
    return () => {}
  }
  afterNoAnswer({ network, tasks: { after } }, 'peer', 10 * second, () => (hasRunOut = true))
  for (; ; now += 100) {
    events[now]?.(backlog)
    if (now >= timer.at) timer.action()
    if (hasRunOut) return now
  }
}

describe('the wait for an answer', () => {
  const large = 512 * KiB

  it('runs as usual when frames are small, or cross at once', () => {
    assert.equal(timeoutWith({ 0: it => it.sent(KiB) }), 10 * second)
    const quick = { 5000: it => it.sent(large), 5100: it => it.acknowledged(large) }
    assert.equal(timeoutWith(quick), 10 * second)
  })

  it('starts anew when a slow frame has arrived, there or here', () => {
    const out = { 0: it => it.sent(large), [minute]: it => it.acknowledged(large) }
    const back = { 0: it => it.received(1, 0), [minute]: it => it.received(large - 1, large) }
    assert.deepEqual([out, back].map(timeoutWith), [70 * second, 70 * second])
  })

  it('ends even if a member never finishes its frame', () => {
    assert.equal(timeoutWith({ 0: it => it.received(1, 0) }), 10 * second + networkLimits.backlogMs)
  })
})
