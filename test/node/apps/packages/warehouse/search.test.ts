import assert from 'node:assert/strict'
import fc from 'fast-check'
import { termsOf } from '../../../../../node/apps/packages/functions/entry-terms.ts'
import { readmeWordsOf } from '../../../../../node/apps/packages/warehouse/readme-words.ts'
import { SearchIndex } from '../../../../../node/apps/packages/warehouse/search-index.ts'
import { Scene } from './scene.ts'

describe('a word search', () => {
  let scene: Scene
  before(async () => {
    scene = await new Scene().start()
    const packages = [
      { name: '@acme/kettle', description: 'Boils water' },
      { name: '@acme/kettle', description: 'Boils water', version: '2.0.0' },
      { name: 'kettle-tools', description: 'Descales an acme kettle', keywords: ['kettle'] },
      { name: 'reader', description: 'A YAML parser' },
      { name: 'querystring', keywords: ['café', 'color'] },
      { name: 'is', description: '类型检查' },
      { name: 'walker', keywords: ['ast'] },
    ]
    for (const [at, manifest] of packages.entries()) scene.folder(`node_modules/${at}`, manifest)
    const readme = '# Misc\n[![badge](https://ci.example/shield)](x)\nHas `throttleCalls` and YAML.'
    scene.folder('node_modules/misc', { name: 'misc' }, { 'Readme.md': readme })
    await scene.warehouse.add([scene.path('node_modules')])
  })
  after(() => scene.end())

  for (const [words, first] of Object.entries({
    '@acme/kettle': '@acme/kettle',
    '@acme': '@acme/kettle',
    acme: '@acme/kettle',
    kettle: '@acme/kettle',
    'Kettle tools': 'kettle-tools',
    boiling: '@acme/kettle',
    parsing: 'reader',
    yaml: 'reader',
    ymal: 'reader',
    descalles: 'kettle-tools',
    'query string': 'querystring',
    query: 'querystring',
    cafe: 'querystring',
    colours: 'querystring',
    'abstract syntax tree': 'walker',
    throttle: 'misc',
    is: 'is',
    类型: 'is',
  })) {
    it(`puts ${first} first for "${words}"`, () => {
      assert.equal(scene.found(words)[0], first)
    })
  }

  it('counts names towards its limit', () => {
    const versions = scene.warehouse.search('kettle', 1).map(match => match.version)
    assert.deepEqual(versions, ['2.0.0', '1.0.0'])
  })

  it('finds nothing in badges, or for no words', () => {
    for (const words of ['badge shield', '', ' (*) ', 'constructor __proto__']) {
      assert.deepEqual(scene.found(words), [])
    }
  })

  it('scores a package the same whatever else is, or was, in the index', () => {
    const word = fc.constantFrom(
      ...'parse parser parsing sparse prase yaml ymal word wrap wordwrap strip remove'.split(' '),
      ...'string strings strong color colour the of pyw constructor'.split(' '),
    )
    const words = maxLength => fc.array(word, { minLength: 1, maxLength })
    const text = maxLength => words(maxLength).map(list => list.join(' '))
    const item = fc.record({
      name: words(2).map(list => list.join('-')),
      description: text(6),
      keywords: words(3),
      readme: text(80),
      functions: fc.array(fc.tuple(text(2), text(4)), { maxLength: 6 }),
    })
    const items = fc.uniqueArray(item, { selector: ({ name }) => name, minLength: 2 })
    const indexOf = list => {
      const index = new SearchIndex()
      for (const held of list) index.put({ ...held, version: '1.0.0' }, readmeWordsOf(held.readme))
      for (const held of list) {
        const passages = held.functions.map(([name, details]) => ({ name, details, file: 'x' }))
        index.putFunctions(
          { ...held, version: '1.0.0' },
          passages.map(passage => termsOf({ passage })),
        )
      }
      return index
    }
    let compared = 0
    const property = fc.property(items, text(4), ([gone, ...held], query) => {
      const together = indexOf([gone, ...held])
      together.delete({ name: gone.name, version: '1.0.0' })
      const alone = held.flatMap(one => indexOf([one]).search(query))
      const scores = matches =>
        new Map(matches.map(match => [match.name, [match.score, match.fitting]]))
      assert.deepEqual(scores(together.search(query)), scores(alone))
      compared += alone.length
    })
    fc.assert(property, { seed: 2, numRuns: 200 })
    assert.ok(compared > 200)
  })
})
