import assert from 'node:assert/strict'
import { traitsOf } from '../../../../agents/apps/mining/formats/traits.ts'
import { Surveyor } from '../../../../node/apps/mining/domains/surveyor.ts'
import { History } from '../../../../node/apps/mining/history.ts'
import { Records } from '../../../../node/apps/mining/records.ts'
import { FunctionIndex } from '../../../../node/apps/packages/functions/function-index.ts'
import { systemClock as clock } from '../../../../node/platform/clock.ts'
import { Scene } from '../packages/warehouse/scene.ts'

describe('what mining knows', () => {
  let scene: Scene
  let core: any
  let functions: FunctionIndex
  before(async () => {
    scene = await new Scene().start()
    functions = await FunctionIndex.open(scene.warehouse, scene.path('functions'))
    core = { store: scene.store, clock, tasks: { after: () => () => {} } }
  })
  after(async () => {
    await functions.close()
    await scene.end()
  })

  it('derives functions, domains and related words from a warehouse, as it changes', async () => {
    const surveyor = new Surveyor(core, { warehouse: scene.warehouse, functions })
    const topic = {
      phrases: ['remove duplicates', 'a duration', 'secret'],
      traits: { args: traitsOf('90m'), results: [] },
    }
    assert.deepEqual((await surveyor.survey(topic)).providers, [[], [], []])
    await scene.warehouse.add([
      scene.folder(
        'belt',
        { name: 'belt', main: 'lib/main.js' },
        {
          'lib/main.js': `export * from './lists.js'`,
          'lib/lists.js': `/** Removes an item. */ export function remove() {}
          /** Makes a list that has no duplicates. */ export const nub = () => {}
          /** @private */ function secret() {}`,
        },
      ),
      scene.folder('spell', {
        name: 'spell',
        description: 'Durations in milliseconds',
        keywords: ['Time'],
      }),
      scene.folder(
        'tick',
        { name: 'tick', description: 'Milliseconds', keywords: ['time'] },
        {
          'README.md': `tick('5m')`,
        },
      ),
    ])
    const { providers, related, handlers } = await surveyor.survey(topic)
    assert.deepEqual(
      providers.map(found => found[0]?.functions.toSorted()),
      [['nub', 'remove'], undefined, undefined],
    )
    assert.deepEqual(related[1], ['milliseconds', 'time'])
    assert.deepEqual(
      handlers.args.map(({ name }) => name),
      ['tick'],
    )
    const { domains } = await surveyor.survey({ ...topic, phrases: [] })
    assert.deepEqual(
      domains.map(({ name, packages }) => [name, packages]),
      [['time', ['spell', 'tick']]],
    )
  })

  it('recalls programs for the same words, and goes by the verdicts on them', () => {
    const history = new History(core)
    const solved = (text: string, name: string, verdict?: 'accepted' | 'rejected') => {
      const program = { steps: [{ callee: { kind: 'export', name } }] }
      const outcome: any = { kind: 'found', program, expression: name, rivals: [], unmatched: [] }
      const id = history.entries.nextId()
      history.entries.put({ id, text, examples: [], outcome, verdict } as any)
    }
    solved('pad with "X"', 'good', 'accepted')
    solved('pad with "X"', 'bad')
    solved('pad with "X"', 'bad', 'rejected')
    solved('pad with "x"', 'other')
    solved('parse yaml', 'unlike')
    const { known, rejected, suggestions, preferences } = history.recall({
      text: ' Pad  with "X"',
      examples: [],
    })
    assert.deepEqual(
      known.map(it => it.expression),
      ['good'],
    )
    assert.equal(rejected.length, 1)
    assert.deepEqual(
      suggestions.map(it => it.from),
      [1, 4],
    )
    assert.deepEqual(
      preferences.map(([name, liking]) => [name, Math.sign(liking)]),
      [
        ['good', 1],
        ['bad', -1],
      ],
    )
  })

  it('drops the oldest record that has ended, and never uses a number twice', () => {
    const records = new Records<any>(scene.store, 'few', { most: 2, hasEnded: it => it.hasEnded })
    for (const hasEnded of [false, true, true]) records.put({ id: records.nextId(), hasEnded })
    assert.deepEqual(
      records.list().map(({ id }) => id),
      [3, 1],
    )
    records.delete(3)
    assert.equal(records.nextId(), 4)
  })
})
