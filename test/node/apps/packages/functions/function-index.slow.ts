import assert from 'node:assert/strict'
import { readdirSync, rmSync, writeFileSync } from 'node:fs'
import { FunctionIndex } from '../../../../../node/apps/packages/functions/function-index.ts'
import { eventually } from '../../../../end-to-end/processes.ts'
import { Scene } from '../warehouse/scene.ts'

describe('the index of functions', () => {
  let scene: Scene
  let functions: FunctionIndex
  const settled = () => eventually('the index', async () => !functions.isWorking)
  const add = (name: string, path: string, body: string, replace = false) =>
    scene.warehouse.add([scene.tarball('it.tgz', { name }, [{ path: `package/${path}`, body }])], {
      replace,
    })

  async function restart() {
    await functions?.close()
    await scene.start()
    functions = await FunctionIndex.open(scene.warehouse, scene.path('functions'))
  }

  beforeEach(async () => {
    scene = new Scene()
    await restart()
    await add('kit', 'index.js', 'exports.descale = kettle => {}')
  })
  afterEach(async () => {
    await functions.close()
    await scene.end()
  })

  it('lists a package as not indexed until its functions are found', async () => {
    assert.deepEqual(scene.found('kit'), ['kit'])
    assert.match(functions.unindexed()[0]!.reason, /still being indexed/)
    await settled()
    assert.deepEqual([scene.found('descale'), functions.unindexed()], [['kit'], []])
  })

  it('leaves what an install has cached until a search asks', async () => {
    const entries = [{ path: 'package/index.js', body: 'exports.polish = () => {}' }]
    await scene.warehouse.add([scene.tarball('rag.tgz', { name: 'rag' }, entries)], {
      cached: true,
    })
    await settled()
    assert.deepEqual(scene.found('polish'), [])
    functions.hurry()
    await settled()
    assert.deepEqual(scene.found('polish'), ['rag'])
  })

  it('is kept across a restart, and made again where it is damaged', async () => {
    await settled()
    for (const file of readdirSync(scene.path('functions')))
      writeFileSync(scene.path(`functions/${file}`), '')
    await restart()
    await settled()
    assert.deepEqual(scene.found('descale'), ['kit'])
    await restart()
    rmSync(scene.warehouse.tarballPath(scene.warehouse.list()[0]!))
    await settled()
    assert.deepEqual(scene.found('descale'), ['kit'])
  })

  it('follows a package that is replaced or removed, also while it is being read', async () => {
    await add('kit', 'index.js', 'exports.polish = () => {}', true)
    await settled()
    assert.deepEqual([scene.found('descale'), scene.found('polish')], [[], ['kit']])
    scene.warehouse.remove('kit')
    await scene.store.durable()
    assert.deepEqual([scene.found('polish'), functions.unindexed()], [[], []])
    await eventually(
      'its files to go',
      async () => readdirSync(scene.path('functions')).length === 0,
    )
  })

  it('gives exports the types of an `@types` package', async () => {
    await add('@types/kit', 'index.d.ts', 'export function descale(kettle: Kettle): void')
    const [descale] = await functions.exportsOf(scene.warehouse.versions('kit')[0]!)
    assert.deepEqual(
      [descale!.file, descale!.signatures[0]!.parameters[0]!.type],
      ['index.js', 'Kettle'],
    )
  })
})
