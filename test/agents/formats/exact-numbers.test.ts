import assert from 'node:assert/strict'
import fc from 'fast-check'
import { inexactNumberIn } from '../../../agents/formats/exact-numbers.ts'
import { parseInput } from '../../../node/doors/api/body.ts'
import { json } from '../../../node/doors/cli/parsers.ts'
import { valueIn } from '../../../node/doors/console/web/wording.ts'

describe('a number that a user gives', () => {
  it('is refused by name at each door if it would change', () => {
    const fault = /The number 9007199254740993 would become 9007199254740992. Put it in quotes/
    assert.throws(() => json('{id: 9007199254740993}'), fault)
    assert.throws(() => valueIn('{id: 9007199254740993}', 'Arguments'), fault)
    assert.throws(() => parseInput('{"args":{"id":9007199254740993}}'), fault)
  })

  it('is refused in any spelling', () => {
    for (const word of [
      '-9007199254740993',
      '9007199254740993.0',
      '0x20000000000001',
      '1e999',
      '1e-999',
      'NaN',
      '-Infinity',
    ]) {
      const fault = inexactNumberIn(`/* it's */ ['\\\\', "a'", ${word}]`)
      assert.ok(fault?.startsWith(`The number ${word} `), word)
    }
  })

  it('is not looked for in texts, keys and comments', () => {
    const text = `{NaN: '\\' 1e999', a9007199254740993: "9007199254740993", n: 0e5} // 1e999`
    assert.equal(inexactNumberIn(text), undefined)
  })

  it('passes if it is exact, a fraction, or what JSON.stringify writes', () => {
    assert.equal(inexactNumberIn('[1152921504606846976, 0.10000000000000001, 6.02e23]'), undefined)
    fc.assert(
      fc.property(
        fc.array(
          fc.oneof(fc.jsonValue(), fc.bigInt().map(Number), fc.bigInt(0n, 2n ** 70n).map(Number)),
        ),
        value => assert.equal(inexactNumberIn(JSON.stringify(value)), undefined),
      ),
      { seed: 20040901, numRuns: 500 },
    )
  })
})
