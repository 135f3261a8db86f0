import assert from 'node:assert/strict'
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import fc from 'fast-check'
import { connected, type PeerProcess } from '../../../../end-to-end/processes.ts'
import { useLab } from '../../../../end-to-end/scene.ts'
import { assertHoldsInNode, only, trial } from './scene.ts'

const kit = {
  'index.js': `
    exports.later = (date, days) => new Date(+date + days * 864e5)
    exports.tally = (items, keyOf) => items.reduce((all, it) => all.set(keyOf(it), (all.get(keyOf(it)) ?? 0) + 1), new Map())
    exports.matching = (words, pattern) => new Set([...words].filter(word => pattern.test(word)))
    exports.shout = (text, { end } = {}) => text.toUpperCase() + (end === 'bang' ? '!' : '')
    exports.Sum = class { constructor(first) { this.n = +first } plus(n) { return new exports.Sum(this.n + +n) } toString() { return 'n' + this.n } }
    exports.Map = class { size(map) { return -map.size } }
    exports.a = (_object, _key, fallback) => fallback
    exports.b = (fallback, object, key) => (typeof key === 'string' && object[key]) || fallback
    exports.c = (object, key, fallback) => object[key] ?? fallback`,
  'index.d.ts': `export function shout(text: string, options?: { end?: 'dot' | 'bang' }): string`,
}

describe('examples as people write them', () => {
  const lab = useLab()
  let a: PeerProcess
  let b: PeerProcess
  const search = (...examples: string[]) => a.client.call('search', { examples })
  const callsFor = async (example: string) => {
    const { results } = await search(example)
    const [first] = results
    if (first) await assertHoldsInNode(first as any, example, lab.folder)
    return results.map(hit => hit.call)
  }

  before(async () => {
    ;[a, b] = await lab.network('a', 'b')
    const paths = [lab.package('node_modules/kit', { name: 'kit' }, kit)]
    await a.client.call('add', { paths, asIs: true })
  })

  const found = {
    'new Date(0), 2 => new Date("1970-01-03T00:00:00Z")': 'later(new Date(0), 2)',
    '[1, 2, 3], n => n % 2 => new Map([[0, 1], [1, 2]])': 'tally([1, 2, 3], n => n % 2)',
    '/^a/, new Set(["ab", "b"]) => new Set(["ab"])': 'matching(new Set(["ab", "b"]), /^a/)',
    '"hi" => "HI!"': 'shout("hi", { end: "bang" })',
    '"1", "2" => "n3"': 'new Sum("1").plus("2").toString()',
    'new Map([[1, 2]]) => -1': 'new _Map().size(new Map([[1, 2]]))',
  }
  for (const [example, call] of Object.entries(found)) {
    it(`finds ${call}, which holds in Node`, async () => {
      assert.deepEqual(await callsFor(example), [call])
    })
  }

  it('ranks plain calls first, and among them those that use every argument', async () => {
    const names = (await callsFor('{k: 1}, "z", 7 => 7')).map(call => call?.split('(')[0])
    assert.deepEqual(names.slice(0, 3), ['c', 'a', 'b'])
  })

  it('are evaluated only in the sandbox, and refused if that fails', async () => {
    await assert.rejects(search('kitten => 3'), /example `kitten => 3`.*kitten is not defined/)
    await assert.rejects(search('process.exit(1) => 3'), /not available in a trial/)
    await assert.rejects(search('(() => { for (;;); })() => 3'), /cannot be evaluated/)
    await assert.rejects(search('1 => function () {}'), /cannot be compared/)
    await assert.rejects(search('1], [2 => 3'), /cannot be read/)
  })

  it('find all that trying everything in a new module finds, whatever the types say', async () => {
    const bodies = fc.constantFrom(
      'return x.length + y',
      'return y.length + x + calls++',
      'calls += 5; return 5',
      'x.push(0); return x.length + y - 1',
      'x.length = 0; throw new Error()',
      'heap.push(new Array(200000).fill(y)); return heap.length + y + x.length - 1',
      'return x[1] + y + heap.length',
    )
    const [all = []] = fc.sample(fc.array(bodies, { minLength: 30, maxLength: 30 }), {
      seed: 18,
      numRuns: 1,
    })
    const members = all.map((body, at) =>
      at % 3
        ? `exports.f${at} = (x, y) => { ${body} }`
        : `exports.f${at} = class { m(x, y) { ${body} } n(x, y) { ${body} } }`,
    )
    const source = `let calls = 0; const heap = []\n${members.join('\n')}`
    const types = all.map((_, at) => `export function f${at}(text: string): boolean`).join('\n')
    const files = { 'index.js': source, 'index.d.ts': types }
    await b.client.call('add', { paths: [lab.tarball('many', { name: 'many' }, files)] })

    const fits = (call: string) => {
      try {
        return isDeepStrictEqual(new Function('exports', `${source}; return ${call}`)({}), 5)
      } catch {
        return false
      }
    }
    const expected = all.flatMap((_, at) =>
      at % 3
        ? ['[1, 2], 3', '3, [1, 2]'].some(args => fits(`exports.f${at}(${args})`))
          ? [`f${at} undefined`]
          : []
        : ['m', 'n']
            .filter(m => fits(`new exports.f${at}().${m}([1, 2], 3)`))
            .map(m => `f${at} ${m}`),
    )
    const { hits, untried } = await trial(b, ['[1, 2], 3 => 5'], only('many'))
    assert.ok(expected.length > 10)
    assert.deepEqual(
      [hits.map(hit => `${hit.export} ${hit.method}`).sort(), untried],
      [expected.sort(), []],
    )
  })

  it('find each method that an argument can reach, however it gets there', async () => {
    const source = `
      exports.Kit = class extends require('events') {
        constructor({ by = 0 } = {}) { super(); this.by = by; this.bound = this.scaled.bind(this) }
        scaled(n) { return this.by && n * 7 }
      }
      exports.Plain = function () {}
      exports.Plain.prototype = {
        listed() { return arguments[0] * 7 },
        spread(...all) { return all[0] * 7 },
        preset(n = 0) { return n * 7 },
        arrow: n => Number() + n * 7,
        blind() { return 21 },
      }
      class Base { constructor(n) { this.n = n } kept() { return this.n * 7 } }
      exports.Heir = class extends Object(Base) {}
      exports.lazy = n => require('./lazy.js').times(n)
      exports.lazyAgain = n => require('./lazy.js').times(n)`
    const files = {
      'index.js': source,
      'lazy.js': 'let by = 7; exports.times = n => n * by++',
      'index.d.ts': 'export class Kit { constructor(options?: { by?: boolean }) }',
    }
    await b.client.call('add', { paths: [lab.tarball('reach', { name: 'reach' }, files)] })
    const { hits } = await trial(b, ['3 => 21'], only('reach'))
    assert.equal(
      `${hits.map(hit => hit.method ?? hit.export).sort()}`,
      'arrow,bound,kept,lazy,lazyAgain,listed,preset,scaled,spread',
    )
  })

  it('are tried once on a version that two peers hold, and name both', async () => {
    const names = ['p', 'q', 'r', 's']
    const files = { 'index.js': 'module.exports = n => n * 111' }
    const paths = names.map(name => lab.tarball(name, { name }, files))
    for (const peer of [a, b]) await peer.client.call('add', { paths })
    // A visit brings the summary of b up to date.
    await a.client.call('search', { words: 'p' })
    const { results, tried, complete } = await search('2 => 222')
    assert.deepEqual(
      results.map(hit => `${hit.name} ${hit.peers}`),
      names.map(name => `${name} a,b`),
    )
    assert.deepEqual([tried, complete], [names.length + 3, true])
  })

  it('use the images of an earlier run, but for those that are damaged', async () => {
    const folder = join(b.home, 'trials')
    const stamps = () =>
      new Map(
        readdirSync(folder)
          .filter(name => !name.includes('.'))
          .map(name => [name, statSync(join(folder, name)).mtimeMs]),
      )
    const before = await trial(b, ['2 => 222'])
    await b.kill('SIGTERM')
    const [damaged = '', ...others] = stamps().keys()
    const bytes = readFileSync(join(folder, damaged))
    bytes[bytes.length >> 1]! ^= 1
    writeFileSync(join(folder, damaged), bytes)
    const earlier = stamps()
    await b.up()
    await connected([a, b])
    const { hits, untried } = await trial(b, ['2 => 222'])
    assert.deepEqual([hits.length, untried], [before.hits.length, []])
    const rewritten = [...stamps()].filter(([name, at]) => earlier.get(name) !== at)
    assert.deepEqual(
      rewritten.map(([name]) => name),
      [damaged],
    )
    assert.ok(others.length >= 4, 'there were sound images to leave alone')
  })
})
