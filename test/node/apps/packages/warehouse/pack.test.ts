import assert from 'node:assert/strict'
import { execSync } from 'node:child_process'
import { chmodSync, existsSync, linkSync, readFileSync, symlinkSync, utimesSync } from 'node:fs'
import { readArchive } from '../../../../../node/apps/packages/warehouse/archive.ts'
import { packFolder } from '../../../../../node/apps/packages/warehouse/pack.ts'
import { unpackVerified } from '../../../../../node/apps/packages/warehouse/unpack.ts'
import { Scene } from './scene.ts'

describe('packing a folder', () => {
  let scene: Scene
  beforeEach(async () => {
    scene = await new Scene().start()
  })
  afterEach(() => scene.end())

  async function packed(folder) {
    const paths: string[] = []
    await packFolder(folder, `${folder}.tgz`)
    await readArchive(`${folder}.tgz`, (path, entry) => {
      paths.push(path)
      entry.resume()
    })
    return paths
  }

  it('gives the same bytes whatever the times, modes and hard links', async () => {
    const long = `${'deep/'.repeat(60)}größe.js`
    const one = scene.folder('node_modules/one', { name: 'a' }, { [long]: 'x', '@b.js': 'x' })
    const two = scene.folder('node_modules/two', { name: 'a' }, { [long]: 'x' })
    linkSync(`${two}/${long}`, `${two}/@b.js`)
    chmodSync(`${two}/@b.js`, 0o600)
    utimesSync(`${two}/package.json`, 1, 1)
    assert.deepEqual(await packed(one), ['@b.js', long, 'package.json'])
    await packed(two)
    assert.deepEqual(readFileSync(`${one}.tgz`), readFileSync(`${two}.tgz`))
  })

  it('keeps every byte of files of any size', async () => {
    const sizes = [0, 1, 511, 512, 513, 2 ** 18, 2 ** 18 + 1, 2 ** 19, ...Array(40).keys()]
    const files = sizes.map((size, at) => [`${at}.txt`, String(at).repeat(size).slice(0, size)])
    await scene.warehouse.add([
      scene.folder('node_modules/a', { name: 'a' }, Object.fromEntries(files)),
    ])
    const [held] = scene.warehouse.list()
    await unpackVerified(scene.warehouse.tarballPath(held), held, scene.path('out'))
    for (const [name, text] of files)
      assert.equal(readFileSync(scene.path(`out/${name}`), 'utf8'), text)
  })

  it('takes from a source folder what npm pack takes', async () => {
    const manifest = {
      name: 'a',
      main: 'main.js',
      bin: './cli.js',
      files: ['lib'],
      dependencies: { b: '1' },
      bundleDependencies: ['b'],
    }
    const names = ['main.js', 'cli.js', 'lib/x.js', 'README.md', 'test.js', '.npmrc', '.git/HEAD']
    const folder = scene.folder('a', manifest, Object.fromEntries(names.map(name => [name, ''])))
    scene.folder('a/node_modules/b', { name: 'b', dependencies: { c: '1' } })
    scene.folder('a/node_modules/c', { name: 'c' })
    scene.folder('a/node_modules/unbundled', { name: 'unbundled' })
    execSync('npm pack --silent --offline --pack-destination ..', { cwd: folder })
    const report = await scene.warehouse.add([scene.path('a-1.0.0.tgz'), folder])
    assert.deepEqual(report, { added: 1, unchanged: 1, skipped: [] })
  })

  it('takes all of an installed package but its dependencies and links', async () => {
    const files = { 'extra.js': '', 'node_modules/b/b.js': '', 'test/node_modules/x.js': '' }
    const folder = scene.folder('node_modules/@s/a', { name: '@s/a', files: ['lib'] }, files)
    symlinkSync(scene.file('secret', 'x'), `${folder}/link`)
    assert.deepEqual(await packed(folder), ['extra.js', 'package.json', 'test/node_modules/x.js'])
  })

  it('copes with packing fields of odd shapes', async () => {
    const manifest = { name: 'a', files: 'lib', main: false, browser: {}, bin: [7] }
    const folder = scene.folder('a', manifest, { 'lib/x.js': '', 'y.js': '' })
    assert.deepEqual(await packed(folder), ['lib/x.js', 'package.json'])
  })

  it('runs no scripts', async () => {
    const touch = `touch ${scene.path('ran')}`
    const scripts = { prepack: touch, prepare: touch, install: touch, postinstall: touch }
    const { added } = await scene.warehouse.add([scene.folder('a', { name: 'a', scripts })])
    assert.equal(added, 1)
    assert.equal(existsSync(scene.path('ran')), false)
  })
})
