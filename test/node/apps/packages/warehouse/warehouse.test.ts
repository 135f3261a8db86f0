import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { Scene } from './scene.ts'

describe('a warehouse', () => {
  let scene: Scene
  beforeEach(async () => {
    scene = await new Scene().start()
  })
  afterEach(() => scene.end())

  const add = (...paths) => scene.warehouse.add(paths)
  const shelved = () => readdirSync(scene.path('held/tarballs'))

  it('keeps packages across a restart, newest version first', async () => {
    const versions = ['1.9.0', '1.10.0', '1.10.0-rc.1']
    await add(...versions.map(version => scene.folder(version, { name: 'kettle', version })))
    const before = scene.warehouse.search('kettle', 1)
    await scene.start()
    assert.deepEqual(scene.ids(), ['kettle@1.10.0', 'kettle@1.10.0-rc.1', 'kettle@1.9.0'])
    assert.equal(scene.warehouse.count(), 3)
    assert.equal(before.length, 3)
    assert.deepEqual(scene.warehouse.search('kettle', 1), before)
  })

  it('walks scopes, nested and linked packages, and takes each once', async () => {
    scene.folder('node_modules/a', { name: 'a' }, { 'esm/package.json': '{}' })
    scene.folder('node_modules/a/node_modules/b', { name: 'b' })
    scene.folder('node_modules/@s/c', { name: '@s/c' })
    scene.folder('node_modules/.pnpm/d@1.0.0/node_modules/d', { name: 'd' })
    scene.folder('node_modules/.pnpm/e@1.0.0/node_modules/e', { name: 'e' })
    scene.folder('node_modules/.cache/x', { name: 'cached' })
    scene.folder('workspace', { name: 'f' })
    symlinkSync('.pnpm/d@1.0.0/node_modules/d', scene.path('node_modules/d'))
    symlinkSync('../workspace', scene.path('node_modules/f'))
    symlinkSync('../..', scene.path('node_modules/a/node_modules/loop'))
    const steps: number[][] = []
    const report = await scene.warehouse.add([scene.path('node_modules')], {
      onProgress: ({ done, total }) => steps.push([done, total]),
    })
    assert.deepEqual(report, { added: 6, unchanged: 0, skipped: [] })
    assert.deepEqual(
      scene.warehouse.list().map(component => component.name),
      ['@s/c', 'a', 'b', 'd', 'e', 'f'],
    )
    assert.deepEqual(
      steps,
      [1, 2, 3, 4, 5, 6].map(done => [done, 6]),
    )
  })

  it('takes a named package without what is installed in it', async () => {
    scene.folder('app/node_modules/dependency', { name: 'dependency' })
    await add(scene.folder('app', { name: 'app' }))
    assert.deepEqual(scene.ids(), ['app@1.0.0'])
  })

  it('gives a reason for each broken package, and adds the rest', async () => {
    scene.file('node_modules/bad-json/package.json', '{"name": ')
    scene.file('node_modules/bare/index.js', '')
    symlinkSync('nowhere', scene.path('node_modules/dangling'))
    symlinkSync('self', scene.path('node_modules/self'))
    scene.folder('node_modules/sound', { name: 'sound' })
    scene.folder('pattern', { name: 'pattern' }, { '.npmignore': 'a'.repeat(70_000) })
    scene.file('notes/todo.txt', '')
    const paths = ['missing', 'pattern', 'notes', 'node_modules'].map(path => scene.path(path))
    const { skipped } = await add(...paths)
    const expected = {
      missing: /no such file/,
      pattern: /cannot be listed \(pattern is too long/,
      notes: /holds no package/,
      'node_modules/bad-json': /not valid JSON/,
      'node_modules/bare': /no package\.json/,
      'node_modules/dangling': /where its link leads/,
      'node_modules/self': /leads back to itself/,
    }
    for (const [path, reason] of Object.entries(expected)) {
      assert.match(skipped.find(item => item.path === scene.path(path))!.reason, reason)
    }
    assert.equal(skipped.length, 7)
    assert.deepEqual(scene.ids(), ['sound@1.0.0'])
    assert.equal(shelved().length, 1)
  })

  it('prefers an original tarball to a repack, in either order', async () => {
    // npm renames .gitignore as it installs.
    const folder = scene.folder('node_modules/a', { name: 'a' }, { '.npmignore': 'x' })
    const tarball = scene.tarball('a.tgz', { name: 'a' }, [
      { path: 'package/.gitignore', body: 'x' },
    ])
    assert.equal((await add(folder)).added, 1)
    assert.equal((await add(tarball)).added, 1)
    assert.deepEqual(await add(folder, tarball), { added: 0, unchanged: 2, skipped: [] })
    const [held] = scene.warehouse.versions('a')
    const bytes = readFileSync(tarball)
    assert.equal(held.original, true)
    assert.equal(held.sizeBytes, bytes.length)
    assert.equal(held.integrity, `sha512-${createHash('sha512').update(bytes).digest('base64')}`)
    assert.deepEqual(readFileSync(scene.warehouse.tarballPath(held)), bytes)
    assert.deepEqual(scene.warehouse.tarballs(held), [held])
  })

  it('keeps one of two different copies of a version, also when they come at once', async () => {
    const copies = ['x', 'y'].map(body =>
      scene.tarball(`${body}.tgz`, { name: 'a' }, [{ path: 'package/index.js', body }]),
    )
    const reports = await Promise.all(copies.map(copy => add(copy)))
    assert.deepEqual(reports.map(report => report.added).sort(), [0, 1])
    const [{ reason }] = reports.flatMap(report => report.skipped)
    assert.match(reason, /already holds a@1\.0\.0 with different files.*--replace/)
  })

  it('mends a damaged tarball when the package is added again', async () => {
    const tarball = scene.tarball('a.tgz', { name: 'a' })
    await add(tarball)
    const held = scene.warehouse.tarballPath(scene.warehouse.list()[0])
    writeFileSync(held, 'rot')
    assert.equal((await add(tarball)).added, 1)
    assert.deepEqual(readFileSync(held), readFileSync(tarball))
  })

  it('lets the next search know of an add and a remove', async () => {
    assert.deepEqual(scene.found('kettle'), [])
    await add(
      scene.tarball('1.tgz', { name: 'kettle' }),
      scene.tarball('2.tgz', { name: 'kettle', version: '2.0.0' }),
    )
    assert.deepEqual(scene.found('kettle'), ['kettle', 'kettle'])
    assert.deepEqual(scene.warehouse.remove('kettle', 'nonsense'), [])
    assert.equal(scene.warehouse.remove('kettle', 'v2.0.0')[0].version, '2.0.0')
    assert.deepEqual(scene.found('kettle'), ['kettle'])
    assert.equal(scene.warehouse.remove('kettle').length, 1)
    assert.deepEqual(scene.found('kettle'), [])
    assert.equal(shelved().length, 2, 'tarballs stay until the removal is on disk')
    await scene.store.durable()
    assert.deepEqual(shelved(), [])
  })

  it('finds what it holds straight after a restart, and not what has gone since', async () => {
    await add(...['kettle', 'pan', 'pot'].map(name => scene.tarball(`${name}.tgz`, { name })))
    await scene.start()
    assert.equal(scene.ids().length, 3)
    scene.warehouse.remove('pan')
    await add(scene.tarball('wok.tgz', { name: 'wok' }))
    assert.deepEqual(scene.found('kettle pan pot wok').sort(), ['kettle', 'pot', 'wok'])
    assert.deepEqual(scene.ids(), ['kettle@1.0.0', 'pot@1.0.0', 'wok@1.0.0'])
  })

  it('loses nothing to a removal that is taken back', async () => {
    await add(scene.tarball('a.tgz', { name: 'kettle' }))
    const turn = () => {
      scene.warehouse.remove('kettle')
      assert.deepEqual(scene.ids(), [])
      throw new Error('the turn failed')
    }
    assert.throws(() => scene.store.atomically(turn), /the turn failed/)
    await scene.store.durable()
    assert.deepEqual(scene.found('kettle'), ['kettle'])
    assert.ok(existsSync(scene.warehouse.tarballPath(scene.warehouse.list()[0])))
  })

  it('keeps a package that comes back before its removal is on disk', async () => {
    const tarball = scene.tarball('a.tgz', { name: 'kettle' })
    await add(tarball)
    const late: (() => void)[] = []
    scene.store.whenDurable = done => void late.push(done)
    scene.warehouse.remove('kettle')
    Reflect.deleteProperty(scene.store, 'whenDurable')
    await add(tarball)
    late[0]()
    assert.deepEqual(scene.found('kettle'), ['kettle'])
    assert.equal(shelved().length, 1)
  })

  it('stops when aborted, and keeps what had come in', async () => {
    for (const name of ['a', 'b']) scene.tarball(`tarballs/${name}.tgz`, { name })
    const abort = new AbortController()
    const options = { signal: abort.signal, onProgress: () => abort.abort() }
    await assert.rejects(scene.warehouse.add([scene.path('tarballs')], options), {
      name: 'AbortError',
    })
    assert.deepEqual(scene.ids(), ['a@1.0.0'])
  })

  it('clears away what a crash left on the shelf', async () => {
    await add(scene.tarball('a.tgz', { name: 'a' }))
    const before = shelved()
    scene.file('held/tarballs/half.draft', 'x')
    await scene.start()
    assert.deepEqual(shelved(), before)
  })
})
