import assert from 'node:assert/strict'
import fc from 'fast-check'
import { minute, second } from '../../../../node/limits.ts'
import { bazaar } from './bazaar.ts'

const deed = fc.record({
  kind: fc.constantFrom('ask', 'ask', 'ask', 'offer', 'withdraw', 'go', 'finish', 'crash'),
  who: fc.nat(3),
  pauseMs: fc.constantFrom(0, 3, 20, 300, 7 * second),
})

describe('among crashes, moves, withdrawals and ends', () => {
  it('each request has one outcome, is served at most once, and leaves nothing behind', async () => {
    let served = 0
    const property = fc.asyncProperty(fc.array(deed, { minLength: 25 }), async deeds => {
      const { world, m, a, b, c, trader, provider, bookOf } = await bazaar()
      const peers = [m, a, b, c]
      const printers = [await provider(a), await provider(b)]
      const asker = trader(c)
      let asked = 0
      for (const { kind, who, pauseMs } of deeds) {
        const printer = printers[who % 2]
        if (kind === 'ask')
          asker.order('askFor', who < 2 ? 'Broker@m' : 'FrontAgent@m', 'print', ++asked, 'heard')
        else if (kind === 'offer') printer.order('offer', 'print', 'serve')
        else if (kind === 'withdraw') printer.order('withdraw', 'print')
        else if (kind === 'go') printer.order('go', peers[who].name, 'rest')
        else if (kind === 'finish' && who === 0) printer.order('finish')
        else if (kind === 'crash') {
          // An order that is not on disk yet would be lost before the agent ever saw it.
          await world.awaiting(c.core.store.durable())
          peers[who].crash()
        }
        await world.run(pauseMs)
        for (const peer of peers) peer.start()
      }
      await world.run(minute)

      const taken = printers.flatMap(printer => printer.asked()).map(({ asked }) => asked)
      const results = asker.outcomes().flatMap(({ result }) => result ?? [])
      assert.equal(asker.outcomes().length, asked)
      assert.equal(new Set(taken).size, taken.length)
      assert.ok(results.every(result => taken.includes(Number.parseInt(result, 10))))
      assert.deepEqual([bookOf('Broker').requests, bookOf('FrontAgent').requests], [[], []])
      assert.equal(m.logOf('Broker@m') + m.logOf('FrontAgent@m'), '')
      served += results.length
    })
    await fc.assert(property, { seed: 7, numRuns: 12 })
    assert.ok(served > 10)
  })
})
