import assert from 'node:assert/strict'
import { getEventListeners } from 'node:events'
import { setTimeout } from 'node:timers/promises'
import { unlessAborted, withAnySignal } from '../../../node/platform/abort.ts'

describe('a wait on a long-lived signal', () => {
  const forever = (signal?: AbortSignal) => setTimeout(60_000, undefined, { signal, ref: false })

  it('ends with the reason of the source that aborts, before or during it', async () => {
    const [one, other] = [new AbortController(), new AbortController()]
    const wait = () => withAnySignal([one.signal, undefined, other.signal], forever)
    const waits = [wait(), unlessAborted(other.signal, forever)]
    other.abort('stop')
    waits.push(wait(), unlessAborted(other.signal, assert.fail))
    const reasons = await Promise.all(waits.map(it => it.catch(error => error.cause ?? error)))
    assert.deepEqual(reasons, ['stop', 'stop', 'stop', 'stop'])
  })

  it('leaves nothing on the source, and stops what the work left running', async () => {
    const { signal } = new AbortController()
    const given = await withAnySignal([signal], own => own)
    await unlessAborted(signal, () => Promise.reject(new Error())).catch(() => setTimeout(0))
    assert.deepEqual([given.aborted, getEventListeners(signal, 'abort')], [true, []])
  })
})
