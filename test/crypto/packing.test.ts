import assert from 'node:assert/strict'
import fc from 'fast-check'
import { Packr } from 'msgpackr'
import { z } from 'zod'
import { shapeLimits } from '../../crypto/msgpack-shape.ts'
import { pack, unpack } from '../../crypto/packing.ts'
import { mutationsOf, readOrRefuse, seeded } from './mutations.ts'

const read = (bytes: Uint8Array) => unpack(bytes, z.unknown(), 'The frame')
const sample = {
  text: 'grüße',
  long: 'x'.repeat(40),
  numbers: [0, -1, 255, 70_000, -70_000, 2 ** 40, 0.5],
  nested: { yes: true, nothing: null, bytes: Buffer.from([1, 2, 3]) },
}

describe('packing', () => {
  it('reads back what it wrote, without undefined fields', () => {
    assert.deepEqual(read(pack({ ...sample, absent: undefined })), sample)
  })

  it('names the field that does not fit the schema', () => {
    const schema = z.object({ hops: z.array(z.int()) })
    assert.throws(() => unpack(pack({ hops: [1, 'two'] }), schema, 'The offer'), {
      name: 'Rejection',
      message: /^The offer is malformed at hops\[1\]/,
    })
  })

  it('refuses what msgpackr could be made to blow up on', () => {
    const shared = { a: 1 }
    const cases: [Uint8Array, RegExp][] = [
      [new Packr({ structuredClone: true }).pack([shared, shared]), /msgpack type/],
      [pack(new Date()), /msgpack type/],
      [Buffer.from([...Array(shapeLimits.depth + 1).fill(0x91), 0]), /nested/],
      [pack(Array(shapeLimits.values).fill(0)), /more than/],
      [Buffer.from([0xdd, 0xff, 0xff, 0xff, 0xff]), /cut short/],
      [Buffer.from([0x81, 1, 1]), /key is not text/],
      [Buffer.from([1, 1]), /bytes follow/],
      [Buffer.alloc(0), /cut short/],
    ]
    for (const [bytes, message] of cases) {
      assert.throws(() => read(bytes), { name: 'Rejection', message })
    }
  })

  it('never lets a key set a prototype', () => {
    const value = read(pack(JSON.parse('{"__proto__": {"admin": true}}'))) as any
    assert.equal(value.admin, undefined)
  })

  it('reads or clearly refuses mutated and random bytes', () => {
    const inputs = fc.oneof(mutationsOf(pack(sample)), fc.uint8Array())
    fc.assert(
      fc.property(inputs, bytes => void readOrRefuse(() => read(bytes))),
      seeded,
    )
  })
})
