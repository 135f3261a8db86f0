import assert from 'node:assert/strict'
import { encodeAsTree } from '../../../../../agents/formats/state-codec.ts'
import {
  fitsTypes,
  overloadsOf,
} from '../../../../../node/apps/mining/composer/search/declared-types.ts'
import { valueSeen } from '../../../../../node/apps/mining/composer/search/values.ts'

const given = (value: unknown) => ({ value: valueSeen({ results: encodeAsTree([value]) }, 1) })

function fits(signatures: object[][], args: object[], over?: object) {
  const overloads = overloadsOf(signatures.map(parameters => ({ parameters })) as any)
  return fitsTypes({ tool: { overloads }, args, over } as any)
}

describe('arguments and declared types', () => {
  const table: [type: string, fitting: unknown[], others: unknown[]][] = [
    ['number | undefined', [1], ['1', true, [1], {}]],
    ['String|Number', ['a', 1], [[], {}]],
    ['readonly number[]', [[1]], [['1'], 1]],
    ['Array<{ a: string | number }>', [[{ a: 1 }]], ['a', { a: 1 }]],
    ['Object', [{}, []], ['a', 1]],
    ['(item: string) => string | number', [], ['a', {}]],
    ['string | Date', ['a', new Date(0)], [1]],
    ['Function', ['a'], []],
    ['T | number', ['a', {}], []],
  ]
  for (const [type, fitting, others] of table) {
    it(`lets only what fits stand for ${type}`, () => {
      const passed = [...fitting, ...others].filter(value => fits([[{ type }]], [given(value)]))
      assert.deepEqual(passed, fitting)
    })
  }

  it('holds a constant to a union of literals, and an option to its own type', () => {
    const level = [[{ type: 'Level', resolved: "'major' | 'minor'" }]]
    assert.ok(fits(level, [{ constant: 'minor' }]) && !fits(level, [{ constant: 'bump' }]))
    const options = [[{ type: 'Options', options: [{ name: 'width', type: 'number' }] }]]
    assert.ok(fits(options, [{ options: [['width', { constant: 5 }]] }]))
    assert.ok(!fits(options, [{ options: [['width', { constant: 'wide' }]] }]))
    assert.ok(!fits(options, [{ constant: 'wide' }]))
  })

  it('lifts only a parameter that is declared as a limit', () => {
    const lifts = (name: string) => fits([[{ name, type: 'number' }]], [{ constant: Infinity }])
    assert.deepEqual(['maxItems', 'times'].map(lifts), [true, false])
    assert.ok(!fits([], [{ constant: Infinity }]))
  })

  it('checks the items where a call is made for each, and the overload of that length', () => {
    const ofText = [[{ type: 'string' }]]
    assert.ok(fits(ofText, [given(['a'])], { at: 0, as: 'map' }) && !fits(ofText, [given(['a'])]))
    const both = [[{ type: 'string' }], [{ type: 'string' }, { type: 'number' }]]
    assert.ok(fits(both, [given('a'), given(1)]) && !fits(both, [given('a'), given('b')]))
  })
})
