import assert from 'node:assert/strict'
import fc from 'fast-check'
import { decode, encode, toJson } from '../../../agents/formats/state-codec.ts'

const seeded = { seed: 20040901, numRuns: 1000 }

describe('the state codec', () => {
  it('gives back every value that state may hold', () => {
    const key = fc.oneof(fc.string(), fc.constantFrom('$', 'value', '__proto__', 'toJSON'))
    const { value } = fc.letrec(tie => ({
      value: fc.oneof(
        { maxDepth: 4 },
        fc.constantFrom(null, undefined, true, -0, Number.NaN, 'undefined', 'map', '\ud800'),
        fc.double(),
        fc.string({ unit: 'binary' }),
        fc.bigInt(),
        fc.date({ noInvalidDate: true }),
        fc.uint8Array(),
        fc.array(tie('value')),
        fc.dictionary(key, tie('value')),
        fc.array(tie('value')).map(items => new Set(items)),
        fc.array(fc.tuple(tie('value'), tie('value'))).map(pairs => new Map(pairs)),
      ),
    }))
    fc.assert(
      fc.property(value, original => assert.deepEqual(decode(encode(original)), original)),
      seeded,
    )
  })

  it('writes plain JSON as its own text', () => {
    fc.assert(
      fc.property(fc.json(), text => {
        fc.pre(!text.includes('"$"'))
        assert.equal(encode(JSON.parse(text)), text)
      }),
      seeded,
    )
  })

  it('leaves the value that it encodes as it was', () => {
    const make = () => ({ list: [1n, { at: new Date(0) }], table: new Map([[1n, undefined]]) })
    const value = make()
    encode(value)
    assert.deepEqual(value, make())
  })

  it('keeps fields that look like its own tags or a prototype', () => {
    const value = JSON.parse('{"$":"bigint","value":"1","__proto__":{"$":"set","value":[]}}')
    assert.deepEqual(decode(encode(value)), value)
    assert.deepEqual(toJson(encode(value)), value)
  })

  it('copies a value that is held twice, and keeps an invalid date and a hole', () => {
    const shared = { n: 1 }
    const [first, second, date, holes] = decode(
      encode([shared, shared, new Date('x'), Array(1)]),
    ) as any
    assert.deepEqual(
      [first, second, date.getTime(), holes],
      [shared, shared, Number.NaN, [undefined]],
    )
  })

  const cycle: any = { next: {} }
  cycle.next.back = cycle
  const deep = JSON.parse(`${'['.repeat(201)}${']'.repeat(201)}`)
  for (const [value, message] of [
    [{ cache: { lookup() {} } }, 'state.cache.lookup is a function'],
    [{ list: [1, Symbol('s')] }, 'state.list[1] is a symbol'],
    [{ 'a b': /x/ }, 'state["a b"] is an instance of RegExp'],
    [{ m: new Map([['k', new (class Point {})()]]) }, 'state.m.get("k") is an instance of Point'],
    [new Set([new (class Tally extends Map {})()]), 'state[0] is an instance of Tally'],
    [{ f: new Float64Array(1) }, 'state.f is an instance of Float64Array'],
    [{ cycle }, 'state.cycle.next.back is a cycle back to state.cycle'],
    [deep, 'state[0][0][0][0][0][0]… is nested more than 200 levels deep'],
  ]) {
    it(`refuses a value where ${message}`, () => assert.throws(() => encode(value), { message }))
  }

  it('reads back the deepest value that it writes', () => {
    assert.deepEqual(decode(encode(deep[0])), deep[0])
  })

  it('refuses text that it did not write', () => {
    for (const text of [
      '{"$":"function"}',
      '{"$":"map","value":[1]}',
      '{"$":"bigint","value":"0x1"}',
      '{"$":"object","value":null}',
      `${'['.repeat(5000)}${']'.repeat(5000)}`,
    ]) {
      assert.throws(() => decode(text), /The encoded value/)
    }
  })

  it('shows any value as plain JSON', () => {
    const value = {
      byName: new Map([['a', new Set([1])]]),
      byNumber: new Map([[1, 2n]]),
      at: new Date(0),
      bytes: Uint8Array.of(104, 105),
      missing: undefined,
      odd: [undefined, Number.POSITIVE_INFINITY, -0],
    }
    assert.deepEqual(toJson(encode(value)), {
      byName: { a: [1] },
      byNumber: [[1, '2']],
      at: '1970-01-01T00:00:00.000Z',
      bytes: 'aGk=',
      odd: [null, 'Infinity', 0],
    })
    assert.equal(toJson(encode(undefined)), null)
  })
})
