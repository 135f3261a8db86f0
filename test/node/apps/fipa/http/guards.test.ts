import assert from 'node:assert/strict'
import { wayBack } from '../../../../../node/apps/fipa/http/platforms.ts'
import { Throttle } from '../../../../../node/apps/fipa/http/throttle.ts'

describe("the FIPA gateway's guards", () => {
  it('answer a caller at its own machine, whichever one it names', () => {
    const named = ['corbaloc:iiop:other.test', 'http://user:word@other.test:7778/acc?a#b']
    assert.equal(wayBack(named, '192.0.2.1'), 'http://192.0.2.1:7778/acc')
    assert.equal(
      wayBack(['HTTP://a.test//b.test'], '2001:db8::1'),
      'http://[2001:db8::1]:80//b.test',
    )
    assert.equal(wayBack(['file:///acc', 'http://'], '192.0.2.1'), undefined)
  })

  it('let each source send a burst and then a steady rate, within a rate for all', () => {
    let now = 0
    const throttle = new Throttle({ now: () => now })
    const flood = (source: string): number => {
      let passed = 0
      for (; throttle.allows(source); passed++) throttle.charge(source, 100)
      return passed
    }
    assert.deepEqual(['a', 'b', 'c', 'd'].map(flood), [1000, 1000, 500, 0])
    now += 1000
    assert.equal(flood('a'), 200)
  })
})
