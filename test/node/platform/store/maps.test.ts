import assert from 'node:assert/strict'
import fc from 'fast-check'
import { storeLimits } from '../../../../node/limits.ts'
import { Maps } from '../../../../node/platform/store/maps.ts'
import { seeded } from '../../../crypto/mutations.ts'
import { Scene } from './scene.ts'

type Model = Map<string, { value: number; rank: number }>

const steps = fc.record({
  kind: fc.oneof(
    { arbitrary: fc.constant('put'), weight: 70 },
    { arbitrary: fc.constant('delete'), weight: 25 },
    fc.constant('clear'),
  ),
  name: fc.constantFrom('a', 'a', 'a', 'ab'),
  key: fc.constantFrom(...'abcdefghijklmnopqrstuvwx'),
  value: fc.nat(99),
  rank: fc.integer({ min: -5, max: 15 }),
})

const inOrder = (model: Model) =>
  [...model]
    .map(([key, { rank }]) => ({ key, rank }))
    .sort((one, other) => one.rank - other.rank || one.key.localeCompare(other.key))

function drain(maps: Maps<number>, name: string) {
  return maps.keys(name).map(() => {
    const first = maps.first(name)!
    maps.delete(name, first.key)
    return first
  })
}

describe('maps', () => {
  const scene = Scene.forEachTest()
  const open = () => new Maps<number>(scene.store, 'map')

  const { listedKeys } = storeLimits
  afterEach(() => Object.assign(storeLimits, { listedKeys }))

  it('behave like sorted maps as ranks change, and leave no keys behind', async () => {
    // So that the steps cross between the two forms.
    storeLimits.listedKeys = 6
    const rounds = fc.array(fc.array(steps, { maxLength: 80, size: 'max' }), { maxLength: 3 })
    const property = fc.asyncProperty(rounds, async rounds => {
      const maps = open()
      const models: Record<string, Model> = { a: new Map(), ab: new Map() }
      for (const round of rounds) {
        for (const { kind, name, key, value, rank } of round) {
          const model = models[name]
          if (kind === 'put') {
            maps.put(name, key, value, rank)
            model.set(key, { value, rank })
          } else if (kind === 'delete') {
            maps.delete(name, key)
            model.delete(key)
          } else {
            maps.clear(name)
            model.clear()
          }
          assert.equal(maps.get(name, key), model.get(key)?.value)
          assert.equal(maps.size(name), model.size)
          assert.deepEqual(maps.first(name), inOrder(model)[0])
        }
        await scene.store.durable()
      }
      for (const [name, model] of Object.entries(models)) {
        const entries = [...model].map(([key, { value }]) => [key, value])
        assert.deepEqual(maps.entries(name).sort(), entries.sort())
        assert.deepEqual(drain(maps, name), inOrder(model))
      }
      assert.deepEqual(await scene.storedKeys(), [])
    })
    await fc.assert(
      property.beforeEach(() => scene.empty()),
      { ...seeded, numRuns: 80 },
    )
  })

  it('go on as heaps once they outgrow one record, as all maps of earlier releases do', async () => {
    const maps = open()
    const model: Model = new Map()
    for (let at = 0; at < 3 * storeLimits.listedKeys; at++) {
      const [key, rank] = [`k${String((at * 7) % 101).padStart(3, '0')}`, (at * 13) % 29]
      maps.put('a', key, at, rank)
      model.set(key, { value: at, rank })
      assert.deepEqual(maps.first('a'), inOrder(model)[0])
    }
    maps.put('later', 'key', 0, 1)
    await scene.reopen()

    const due = []
    for await (const name of open().namesWithRankUpTo(0)) due.push(name)
    assert.deepEqual(due, ['a'])
    for (const [key, { value }] of model) assert.equal(open().get('a', key), value)
    assert.deepEqual(drain(open(), 'a'), inOrder(model))
    open().clear('later')
    assert.deepEqual(await scene.storedKeys(), [])
  })

  it('keep their order through a restart', async () => {
    for (const [rank, key] of [...'zyx'].entries()) open().put('a', key, 0, rank)
    await scene.reopen()
    assert.deepEqual(
      drain(open(), 'a').map(({ key }) => key),
      ['z', 'y', 'x'],
    )
  })
})
