import assert from 'node:assert/strict'
import type { PeerProcess } from '../../../../end-to-end/processes.ts'
import { useLab } from '../../../../end-to-end/scene.ts'
import { assertHoldsInNode, only, trial } from './scene.ts'

const esm = { type: 'module' }
const twice = '21 => 42'

/** Each gives 42 for 21 by the exports that are named. */
const doublers: Record<string, [exports: string[], manifest: object, files: object]> = {
  'cjs-default': [['default'], {}, { 'index.js': 'module.exports = n => n * 2' }],
  'cjs-named': [['a', 'b'], {}, { 'index.js': 'exports.a = exports.b = n => n * 2' }],
  'cjs-computed': [['x-y'], {}, { 'index.js': 'exports[["x", "y"].join("-")] = n => n * 2' }],
  'cjs-this': [
    ['scale'],
    {},
    { 'index.js': 'exports.by = 2; exports.scale = function (n) { return n * this.by }' },
  ],
  'cjs-query': [
    ['default'],
    {},
    {
      'index.js': `module.exports = n =>
        2 * new URL('http://x/?' + new URLSearchParams({ n })).searchParams.get('n')`,
    },
  ],
  'cjs-compiled': [
    ['default'],
    {},
    { 'index.js': 'exports.__esModule = true; exports.default = n => n * 2' },
  ],
  'cjs-saved-oddly': [
    ['default'],
    { main: 'lib' },
    {
      'lib/index.js': '\ufeffconst by = require("./" + "by")\r\nmodule.exports = n => n * by\r\n',
      'lib/by.json': '\ufeff2',
    },
  ],
  '@esm/nested': [
    ['math.whole.double'],
    esm,
    { 'index.js': 'export const math = { whole: { double: n => n * 2 } }' },
  ],
  'esm-async': [
    ['default'],
    esm,
    {
      'index.js': `const { by } = await import('./by.js')
        export default n => new Promise(resolve => setTimeout(resolve, 20, n * by))`,
      'by.js': 'export const by = 2',
    },
  ],
  'esm-conditions': [
    ['delete'],
    {
      ...esm,
      exports: { require: './no.cjs', import: './yes.js' },
      imports: { '#by': './by.cjs' },
    },
    {
      'yes.js': `import { by } from '#by'; const f = n => n * by; export { f as delete }`,
      'by.cjs': 'exports.by = 2',
      'no.cjs': 'exports.other = n => n * 2',
    },
  ],
  'side-module': [
    ['sync/run'],
    { ...esm, exports: { '.': './index.js', './sync': './sync.js' } },
    { 'index.js': 'export const run = () => 0', 'sync.js': 'export const run = n => n * 2' },
  ],
  punycode: [['default'], {}, { 'index.js': 'module.exports = n => n * 2' }],
  'own-data': [
    ['default'],
    esm,
    {
      'index.js': `import { readFileSync } from 'node:fs'
        export default n => n * readFileSync(new URL('by.txt', import.meta.url), 'utf8')`,
      'by.txt': '2',
    },
  ],
}

const builtIns = `
  const { EventEmitter, once } = require('events'), { Readable } = require('node:stream')
  const crypto = require('crypto'), util = require('util'), zlib = require('zlib')
  module.exports = async text => {
    const emitter = new EventEmitter()
    process.nextTick(() => emitter.emit('word', text))
    require('assert').ok(text)
    return [
      ...(await once(emitter, 'word')),
      ...(await Readable.from([text]).map(word => word.length).toArray()),
      Buffer.from(text).toString('hex'),
      crypto.createHash('md5').update(text).digest('hex').slice(0, 6),
      util.format('%s:%d', text, 1),
      require('path').posix.join('a', '..', text),
      new URL(text, 'http://a/b/c').pathname,
      require('querystring').stringify({ text }),
      String(await util.promisify(zlib.gunzip)(zlib.gzipSync(text))),
      require('http').STATUS_CODES[404],
      new Intl.NumberFormat('de').format(1234.5),
      [text, 'Z', 'ä'].sort((a, b) => a.localeCompare(b)),
      new Date(0).toLocaleDateString('sv', { timeZone: 'UTC' }),
      new Date(0).toString().endsWith(new Date(0).toTimeString()),
    ]
  }`

describe('a trial', () => {
  const lab = useLab()
  let a: PeerProcess
  let b: PeerProcess
  const install = (name: string, manifest: object, files: object) =>
    lab.package(`node_modules/${name}`, { name, ...manifest }, files as Record<string, string>)
  const add = (peer: PeerProcess, ...paths: string[]) => peer.client.call('add', { paths })
  const addScript = (name: string, source: string, manifest = {}) =>
    add(a, install(name, manifest, { 'index.js': source }))
  const exportsOf = async (name: string, ...examples: string[]) =>
    (await trial(a, examples, only(name))).hits.map(hit => hit.export)

  before(async () => {
    ;[a, b] = await lab.network('a', 'b')
    const entries = Object.entries(doublers)
    await add(a, ...entries.map(([name, [, manifest, files]]) => install(name, manifest, files)))
  })

  it('finds every kind of export, each with lines that give the result in Node', async () => {
    const { hits, tried, untried } = await trial(a, [twice])
    const expected = Object.entries(doublers).flatMap(([name, [paths]]) =>
      paths.map(path => `${name} ${path}`),
    )
    assert.deepEqual(hits.map(hit => `${hit.name} ${hit.export}`).sort(), expected.sort())
    assert.deepEqual([tried, untried], [Object.keys(doublers).length, []])
    for (const hit of hits) await assertHoldsInNode(hit, twice, lab.folder)
  })

  it('finds exports by name, with or without examples', async () => {
    const { hits } = await trial(a, [], { export: 'double' })
    const importLine = `import { math } from '@esm/nested'`
    const usage = { export: 'math.whole.double', importLine, call: 'math.whole.double' }
    assert.deepEqual(hits, [{ name: '@esm/nested', version: '1.0.0', ...usage }])
    assert.equal((await trial(a, ['1 => 2'], { export: 'run' })).hits[0]?.call, 'run(1)')
    assert.deepEqual((await trial(a, ['1 => 3'], { export: 'run' })).hits, [])
  })

  it("stands in for Node's common modules", async () => {
    await addScript('built-ins', builtIns)
    const example = `'hi' => ['hi', 2, '6869', '49f68a', 'hi:1', 'hi', '/b/hi', 'text=hi', 'hi', 'Not Found', '1.234,5', ['ä', 'hi', 'Z'], '1970-01-01', true]`
    const { hits, untried } = await trial(a, [example], only('built-ins'))
    assert.deepEqual(untried, [])
    assert.equal(hits.length, 1)
    await assertHoldsInNode(hits[0]!, example, lab.folder)
  })

  it('starts every call from the package as it was loaded', async () => {
    await addScript(
      'stateful',
      `let calls = 0
      exports.a = () => { calls = 99; Array.prototype.join = JSON.stringify = null; throw 1 }
      exports.b = n => [n, calls++].join()`,
    )
    for (const _ of [1, 2]) {
      assert.deepEqual(await exportsOf('stateful', '1 => "1,0"', '2 => "2,0"'), ['b'])
    }
  })

  it('shows no hit that rests on luck, on the sandbox or on a failure to come', async () => {
    await addScript(
      'doubtful',
      `exports.luck = () => Math.random() < 0.9
      exports.noDisk = () => { try { require('fs').readdirSync('.') } catch { return true } }
      exports.folder = () => process.cwd() === '/'
      exports.throwsLater = () => { setTimeout(() => { throw new Error() }); return true }
      exports.rejectsLater = () => { Promise.reject(new Error()); return true }
      exports.nearly = () => 1
      exports.sound = () => Math.random() < 1`,
    )
    assert.deepEqual(await exportsOf('doubtful', '=> true'), ['sound'])
  })

  it('goes on past a function that never ends, and names it', async () => {
    await addScript('endless', 'exports.a = () => { for (;;); }; exports.b = n => n')
    const { hits, untried } = await trial(a, ['7 => 7'], only('endless'))
    assert.equal(hits[0]?.export, 'b')
    assert.match(untried[0]!.reason, /^Tried in part\. a ran too long/)
  })

  it('says who needs a missing dependency, and takes it from another peer once it is there', async () => {
    const dependencies = { factor: 'npm:three@^1.0.0' }
    await addScript('triple', 'const by = require("factor"); module.exports = n => n * by', {
      dependencies,
    })
    const { untried } = await trial(a, ['2 => 6'], only('triple'))
    assert.match(untried[0]!.reason, /^triple@1\.0\.0 needs three@\^1\.0\.0\. No peer has it/)

    const three = (version: string, source: string, manifest = {}) =>
      lab.tarball(version, { name: 'three', version, ...manifest }, { 'index.js': source })
    await add(
      b,
      three('1.2.0', 'module.exports = require("one") * 3', { dependencies: { one: '1' } }),
      three('2.0.0', 'module.exports = 4'),
      install('one', {}, { 'index.js': 'module.exports = 1' }),
    )
    assert.deepEqual(await exportsOf('triple', '2 => 6'), ['default'])
  })

  it('uses no cached dependency that has been replaced or is in conflict', async () => {
    const rate = (by: number) =>
      lab.tarball(`rate-${by}`, { name: 'rate' }, { 'index.js': `module.exports = ${by}` })
    await addScript('scale', 'module.exports = n => n * require("rate")', {
      dependencies: { rate: '1' },
    })
    await add(b, rate(3))
    assert.deepEqual(await exportsOf('scale', '2 => 6'), ['default'])

    await b.client.call('add', { paths: [rate(4)], replace: true })
    // A visit brings the summary of b up to date, without waiting for its notice.
    await a.client.call('search', { words: 'rate' })
    assert.deepEqual(await exportsOf('scale', '2 => 8'), ['default'])

    await a.client.call('add', { paths: [rate(5)], replace: true })
    const { hits, untried } = await trial(a, ['2 => 10'], only('scale'))
    assert.deepEqual(hits, [])
    assert.match(untried[0]!.reason, /needs rate@1\. Peers hold different files as rate@1\.0\.0/)
  })

  it('gives a reason for each package that it could not try', async () => {
    const paths = [
      install('types-only', {}, { 'index.d.ts': '' }),
      install('broken', {}, { 'index.js': 'throw new Error("\\x1b[2Jno\\nluck")' }),
      install('native', {}, { 'index.js': 'require("./a.node")', 'a.node': '' }),
      install('server', {}, { 'index.js': 'require("net").createServer()' }),
    ]
    await add(a, ...paths)
    const wanted = only('types-only', 'broken', 'native', 'server', 'absent')
    const { tried, untried } = await trial(a, [twice], wanted)
    assert.equal(tried, 0)
    assert.deepEqual(
      untried.map(({ reason }) => reason),
      [
        'It has no module to import.',
        'It fails as it loads: Error: no luck',
        'native@1.0.0/a.node is a native addon.',
        "It fails as it loads: Error: node:net's createServer is not available in a trial",
        'a does not hold it.',
      ],
    )
  })

  it('tries the side modules of a package whose main module refuses to load', async () => {
    const exports = { '.': './index.js', './half.js': './half.js' }
    const files = {
      'index.js': 'throw new Error("Use a part.")',
      'half.js': 'exports.of = n => n / 2',
    }
    await add(a, install('parts', { exports }, files))
    const { hits, untried } = await trial(a, ['4 => 2'], only('parts'))
    assert.equal(hits[0]?.importLine, "import { of } from 'parts/half.js'")
    assert.match(untried[0]!.reason, /main module was left out.*Use a part/)
  })

  it('refuses a request that asks nothing, is too large or has a strange cursor', async () => {
    const errorOf = async (request: object) => (await trial(a, [], request)).error!
    assert.match(await errorOf({}), /needs an example, or the name of an export/)
    const large = { args: ['x'.repeat(20_000)], result: 1 }
    assert.match(await errorOf({ examples: [large] }), /at most 16384 characters/)
    assert.match(await errorOf({ export: 'a', cursor: '?' }), /must come from the last report/)
  })
})
