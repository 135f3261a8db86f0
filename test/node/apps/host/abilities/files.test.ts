import assert from 'node:assert/strict'
import { hash, randomBytes } from 'node:crypto'
import * as fs from 'node:fs'
import { gzipSync } from 'node:zlib'
import { fileLimits } from '../../../../../node/apps/host/limits.ts'
import { MiB } from '../../../../../node/limits.ts'
import { all, Scene } from './scene.ts'

describe("a step's files", () => {
  let scene: Scene
  let files: Scene['host']['files']
  const limits = { ...fileLimits }
  const text = (name: string) => fs.readFileSync(scene.path(name), 'utf8')
  const paths = async (glob?: string) => (await all(files.walk('out', glob))).map(it => it.path)
  before(() => {
    scene = new Scene()
    ;({ files } = scene.host)
  })
  afterEach(() => {
    Object.assign(fileLimits, limits)
    for (const name of fs.readdirSync(scene.path('')))
      if (name !== 'home') fs.rmSync(scene.path(name), { recursive: true })
  })
  after(() => scene.close())

  it('are hashed, whatever falls on the border of a block', async () => {
    for (const size of [0, 1, MiB, 3 * MiB + 1]) {
      const bytes = randomBytes(size)
      scene.write('data', bytes)
      assert.equal(await files.hash('out', 'data'), hash('sha256', bytes))
    }
    await assert.rejects(files.hash('out', 'home/peer.key'), { code: 'ENOENT' })
    await assert.rejects(files.hash('out', ''), { code: 'EISDIR' })
  })

  it('are written with their folders, keep their mode, and are removed', async () => {
    await Promise.all(['a', 'b'].map(name => files.write('out', `new/deep/${name}`, 'é')))
    fs.chmodSync(scene.path('new/deep/a'), 0o750)
    await files.write('out', 'new/deep/a', new Uint8Array([65]))
    assert.deepEqual([text('new/deep/a'), text('new/deep/b')], ['A', 'é'])
    assert.equal(fs.statSync(scene.path('new/deep/a')).mode & 0o777, 0o750)
    await assert.rejects(files.write('out', 'new', ''), { code: 'EISDIR' })
    await assert.rejects(files.write('out', 'new/deep/a/b', ''), { code: 'ENOTDIR' })
    await assert.rejects(files.write('out', 'x'.repeat(300), ''), { code: 'ENAMETOOLONG' })
    await assert.rejects(files.write('out', 'big', new Uint8Array(4 * MiB + 1)), /at most 4 MiB/)
    await assert.rejects(files.remove('out', 'new'), { code: 'ENOTEMPTY' })
    await assert.rejects(files.remove('out', ''), { code: 'invalid' })
    for (const path of ['new/deep/a', 'new/deep/b', 'new/deep', 'new/deep/a', 'new/absent'])
      await files.remove('out', path)
    assert.deepEqual(fs.readdirSync(scene.path('new')), [])
  })

  it('stay as they were until a write is whole, and if its grant is withdrawn', async () => {
    scene.write('in/file', 'old')
    async function* chunks() {
      yield Buffer.from('new')
      assert.deepEqual([await paths('in/*'), text('in/file')], [['in/file'], 'old'])
      scene.shares.out.writers = []
      scene.grants.enforce()
      yield Buffer.from('er')
    }
    const terms = { verb: 'writes', signal: scene.cancel.signal }
    const writing = scene.folders.change(
      ['out', 'in/file', scene.caller],
      terms,
      (to, names, signal) => to.write(names, chunks(), { id: '1', signal }),
    )
    await assert.rejects(writing, /stopped partway/)
    scene.shares.out.writers = ['me']
    assert.deepEqual([fs.readdirSync(scene.path('in')), text('in/file')], [['file'], 'old'])
  })

  it("are never changed outside the share, in the peer's home or its code, or through a link", async () => {
    const kept = ['../outside/file', 'dotfiles/config', 'code/service.ts']
    for (const name of kept) scene.write(name, 'kept')
    const links = {
      'to-folder': '../outside',
      'to-file': '../outside/file',
      'to-nothing': '../outside/absent',
      'to-home': 'home',
      'to-dotfiles': 'dotfiles',
      'home/config.jsonc': '../dotfiles/config',
    }
    for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, scene.path(name))
    fs.linkSync(scene.path('home/peer.key'), scene.path('hard'))
    const tree = () => fs.readdirSync(scene.top, { recursive: true }).sort()
    const before = tree()
    for (const path of [
      ...[...Object.keys(links), ...kept, 'hard', 'home', scene.path('../outside/file')],
      ...['to-folder/file', 'to-folder/new/file', 'to-nothing/file', 'to-home/new', 'home/new/a'],
      ...['to-dotfiles/config', 'dotfiles/config.new', '.are-partial-1'],
    ]) {
      await assert.rejects(files.write('out', path, 'x'), { code: /^(forbidden|invalid)$/ }, path)
      await assert.rejects(files.remove('out', path), { code: /^(forbidden|invalid)$/ }, path)
    }
    assert.deepEqual(tree(), before)
    assert.deepEqual([...kept, 'hard'].map(text), ['kept', 'kept', 'kept', 'SECRET'])
  })

  it('are walked alike wherever a page ends, with no circles and nothing hidden', async () => {
    const logs = ['.hidden.log', 'a/b/c.log', 'a/b.log', 'a.log', 'z/z.log']
    for (const name of [...logs, 'a/notes.txt', '../outside/x.log']) scene.write(name)
    fs.symlinkSync('..', scene.path('a/up'))
    fs.symlinkSync('z', scene.path('current'))
    fs.symlinkSync('../outside', scene.path('away'))
    fs.symlinkSync('../a.log', scene.path('z/zz.log'))
    for (const change of [{}, { pageEntries: 2 }, { scanMs: -1 }]) {
      Object.assign(fileLimits, change)
      assert.deepEqual(await paths('**/*.log'), [...logs, 'z/zz.log'])
      assert.deepEqual(await paths('./a/*.{log,txt}'), ['a/b.log', 'a/notes.txt'])
      assert.deepEqual(await paths('current/**'), ['current/z.log', 'current/zz.log'])
      assert.deepEqual(await paths('*/z.log'), ['current/z.log', 'z/z.log'])
      assert.equal((await paths()).length, 7)
    }
    await assert.rejects(paths('../outside/*'), { code: 'invalid' })
  })

  it('give whole lines of plain and gzip files, the last without an ending too', async () => {
    const long = `${'x'.repeat(1.5 * MiB)} ERROR`
    scene.write('a.log', `one\r\n${long}\nERROR last`)
    scene.write('b.log.gz', gzipSync(`${'fine\n'.repeat(25_000)}${long}\n`))
    const lines = await all(files.eachLine('out', '*.log*'))
    assert.equal(lines.length, 25_004)
    const errors = [
      { path: 'a.log', number: 2, text: long },
      { path: 'a.log', number: 3, text: 'ERROR last' },
      { path: 'b.log.gz', number: 25_001, text: long },
    ]
    assert.deepEqual(
      lines.filter(line => line.text.includes('ERROR')),
      errors,
    )
    scene.calls.length = 0
    assert.deepEqual(await all(files.eachLine('out', '*.log*', { contains: 'ERROR' })), errors)
    assert.ok(scene.calls.length < 10)
  })

  it('give each line once and in order to calls that overlap, and none after a break', async () => {
    scene.write('few/a', '1\n2\n')
    scene.write('few/b', '')
    scene.write('few/c', '3\n4\n')
    const lines = files.eachLine('out', 'few/*')[Symbol.asyncIterator]()
    const taken = await Promise.all([lines.next(), lines.next(), lines.next()])
    assert.deepEqual(
      taken.map(({ value }) => value.text),
      ['1', '2', '3'],
    )
    await lines.return!()
    assert.equal((await lines.next()).done, true)
  })

  it('throw if one cannot be read, or tell onError and go on', async () => {
    scene.write('a.log', Buffer.from('good\n\xff\n', 'latin1'))
    scene.write('b.log', gzipSync('cut\n').subarray(0, 12))
    scene.write('c.log', `${'x'.repeat(5 * MiB)}\n`)
    scene.write('d.log', 'fine\n')
    await assert.rejects(all(files.eachLine('out', '*.log')), { code: 'EILSEQ', path: 'a.log' })
    const failed: string[] = []
    const onError = (error: any, path: string) => failed.push(`${path} ${error.code}`)
    const lines = await all(files.eachLine('out', '*.log', { onError }))
    assert.deepEqual(
      lines.map(line => line.text),
      ['good', 'fine'],
    )
    assert.deepEqual(failed, ['a.log EILSEQ', 'b.log EIO', 'c.log EFBIG'])
    const wrong = files.eachLine('out', '*.log', { pattern: '(', onError })
    await assert.rejects(all(wrong), { code: 'invalid' })
  })

  it('name a folder that cannot be walked', async () => {
    for (const name of ['full/1', 'full/2', 'full/3', 'full/4', 'last']) scene.write(name)
    fileLimits.folderEntries = 3
    await assert.rejects(paths(), { path: 'full' })
    const found = await all(files.walk('out', '**', { onError: () => {} }))
    assert.deepEqual([found.length, found[0]!.path, found[0]!.sizeBytes], [1, 'last', 0])
  })
})
