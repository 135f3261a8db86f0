import assert from 'node:assert/strict'
import fc from 'fast-check'
import {
  charsSaved,
  decode,
  decodeInSandbox,
  encode,
  encodeAsTree,
  encodeState,
  toJson,
} from '../../../agents/formats/state-codec.ts'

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

  it('keeps an invalid date, holes, and the named fields of arrays, maps, sets and dates', () => {
    const named = { unit: 'kg', $: 1n, ['__proto__']: null }
    const withNames = target =>
      Object.defineProperties(target, Object.getOwnPropertyDescriptors(named))
    const value = [
      /(?<year>\d+)-(x)?/d.exec('in 2027-'),
      Object.assign(Array(4), { 1: undefined, 2: 'c' }),
      ...[[1], new Map([[1, 2]]), new Set([1]), new Date(5)].map(withNames),
      Object.assign(Array(500_001).fill(1), { unit: 'kg' }),
    ]
    assert.deepEqual(decode(encode(value)), value)
    assert.ok(Number.isNaN((decode(encode(new Date('x'))) as Date).getTime()))
    assert.deepEqual(toJson(encode(value[1])), [null, null, 'c', null])
  })

  it('keeps an error with its class, name, code, causes and fields', () => {
    class Missing extends RangeError {
      name = 'Missing'
      get code() {
        return 404
      }
    }
    const inner = Object.assign(new TypeError('no', { cause: { status: 5n } }), { path: 'a' })
    const all = decode(
      encode(new AggregateError([inner, new Missing('gone')], 'all', { cause: inner })),
    ) as any
    assert.ok(all instanceof AggregateError && all.errors[1] instanceof RangeError)
    assert.deepEqual(all.cause, inner)
    assert.equal(all.cause, all.errors[0])
    const first = { name: 'TypeError', message: 'no', cause: { status: '5' }, path: 'a' }
    assert.deepEqual(toJson(encode(all)), {
      name: 'AggregateError',
      message: 'all',
      cause: first,
      errors: [first, { name: 'Missing', message: 'gone', code: 404 }],
    })
  })

  it('keeps any graph of objects in a state, with each object once', () => {
    const kinds = [
      [
        () => ({}),
        (node, to, n) => Object.assign(node, { [n % 2 ? `k${n}` : 9 - n]: to, $: 'ref' }),
      ],
      [() => Object.create(null), (node, to, n) => Object.assign(node, { [`k${n}`]: to })],
      [() => [], (node, to, n) => (n % 2 ? node.push(to) : Object.assign(node, { [`k${n}`]: to }))],
      [() => new Set(), (node, to) => node.add(to)],
      [() => new Map(), (node, to, n) => (n % 2 ? node.set(to, n) : node.set(n, to))],
      [() => new Date(1), (node, to, n) => Object.assign(node, { [`k${n}`]: to })],
      [() => new Error('x', { cause: 1 }), (node, to) => Object.assign(node, { cause: to })],
      [() => Uint8Array.of(1), () => {}],
    ] as any[]
    // Node's own inspection marks cycles but not other repeats, so each object is numbered here.
    const shapeOf = (root: unknown) => {
      const numbers = new Map()
      const walk = (node: any) => {
        if (Object(node) !== node) return node
        if (numbers.has(node)) return `#${numbers.get(node)}`
        numbers.set(node, numbers.size)
        const items = node instanceof Map ? [...node].flat() : node instanceof Set ? [...node] : []
        const parts = [...items, ...Object.entries(node).flat(), node.cause]
        return [Object.getPrototypeOf(node)?.constructor.name, parts.map(walk)]
      }
      return walk(root)
    }
    const nodes = fc.array(fc.constantFrom(...kinds), { minLength: 1, maxLength: 6 })
    fc.assert(
      fc.property(
        nodes,
        fc.array(fc.tuple(fc.nat(), fc.nat())),
        fc.boolean(),
        (chosen, links, mayLoop) => {
          const made = chosen.map(([make]) => make())
          for (const [n, link] of links.entries()) {
            const [from, to] = link.map(end => end % made.length)
            if (mayLoop || from < to) chosen[from][1](made[from], made[to], n)
          }
          assert.deepEqual(shapeOf(decodeInSandbox(encodeState(made))), shapeOf(made))
          JSON.stringify(toJson(encodeState(made)))
          if (mayLoop) return
          assert.deepEqual(shapeOf(decode(encode(made))), shapeOf(made))
          assert.deepEqual(toJson(encode(made)), toJson(encodeAsTree(made)))
        },
      ),
      seeded,
    )
  })

  it('never makes a huge or endless value of a small text', () => {
    let doubled: unknown = ['x'.repeat(100)]
    for (let n = 0; n < 60; n++) doubled = [doubled, doubled]
    const chain: unknown[] = []
    for (let n = 0; n < 300; n++) chain.push({ before: chain.at(-1) })
    for (const [value, fault] of [
      [doubled, /repeats over 16 MiB/],
      [chain, /nested more than 200 levels/],
    ] as const) {
      assert.throws(() => encode(value), fault)
      const encoded = encodeState(value)
      assert.throws(() => decode(encoded), fault)
      const shown = JSON.stringify(toJson(encoded))
      assert.ok(shown.includes('"[Repeated]"') && shown.length < 20 * 2 ** 20)
    }
    assert.deepEqual(toJson(encodeState(cycle)), { next: { back: '[Circular]' } })
    const page = { text: 'x'.repeat(1000) }
    assert.equal(Math.round(charsSaved(encode(Array(11).fill(page))) / 1000), 10)
  })

  it('reads what earlier releases wrote', () => {
    const text =
      '{"id":1,"o":{"$":"object","value":{"$":"ref","id":0,"fields":{}}},"l":[{"$":"undefined"}],' +
      '"m":{"$":"map","value":[[{"$":"bigint","value":"1"},{"$":"date","value":0}]]}}'
    const value = {
      id: 1,
      o: { $: 'ref', id: 0, fields: {} },
      l: [undefined],
      m: new Map([[1n, new Date(0)]]),
    }
    assert.deepEqual([decode(text), decodeInSandbox(text)], [value, value])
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
    [
      {
        a: {
          get total() {
            return 1
          },
        },
      },
      'state.a.total is a getter',
    ],
    [{ a: { [Symbol('id')]: 1 } }, 'state.a has the symbol key Symbol(id)'],
    [Object.assign([], { [Symbol('id')]: 1 }), 'state has the symbol key Symbol(id)'],
    [Object.defineProperty({}, 'toJSON', { value: () => 1 }), 'state.toJSON is not enumerable'],
    [Object.assign([], { toJSON: () => 1 }), 'state.toJSON is a function'],
    [new (class Bits extends Uint8Array {})(1), 'state is an instance of Bits'],
    [new (class Path extends Array {})(), 'state is an instance of Path'],
    [Object.assign(new Uint8Array(2), { kind: 'key' }), 'state is bytes with the field kind'],
    [{ e: new Error('x', { cause: new WeakSet() }) }, 'state.e.cause is an instance of WeakSet'],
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
      '[{"$":"ref","value":0}]',
      '{"$":"array","id":0,"value":[{"$":"ref","value":0}]}',
      '{"$":"array","id":0,"value":[{ "\\u0024" : "r\\u0065f","value":0}]}',
      '{"$":"array","value":[],"fields":{"4000000000":1}}',
      '[{"$":"undefined","value":[{"$":"array","id":0,"value":[]}]},{"$":"array","id":0,"value":[{"$":"ref","value":0}]}]',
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
