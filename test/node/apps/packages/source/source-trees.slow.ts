import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { rmSync, symlinkSync } from 'node:fs'
import { eventually, type PeerProcess } from '../../../../end-to-end/processes.ts'
import { useLab } from '../../../../end-to-end/scene.ts'

const shop = {
  'package.json': '{"name": "shop", "files": ["dist"]}',
  'tsconfig.json': '{ // Aliases\n"compilerOptions": {"paths": {"@/*": ["./src/*"]}},}',
  '.gitignore': 'dist\n',
  'dist/out.js': 'exports.hunter2 = 1',
  'node_modules/dep/index.js': 'exports.hunter2 = 1',
  '.env': 'KEY=hunter2',
  'config/secrets.json': '{"key": "hunter2"}',
  deploy: `-----BEGIN OPENSSH PRIVATE KEY-----\n${'A'.repeat(64)}\nhunter2`,
  'lib/iban.js': '// Banks\n\nexports.countryOfIban = iban => iban.slice(0, 2)\n',
  'src/rates/index.ts': "export { Rate, standard } from './vat.js'",
  'src/rates/vat.ts': 'export interface Rate {}\nexport const standard: number = 20',
  'src/gross.ts': `import { standard } from '@/rates'\nimport './gross.css'\n\n/** Adds the tax. */\nexport default function gross(net: number): number {\n  // Rounded, as the auditors asked.\n  return Math.round(net * (1 + standard / 100))\n}`,
  'src/store.ts': "import pg from 'pg'\nexport const openLedger = () => new pg.Pool()",
}

describe('a source tree', () => {
  const lab = useLab()
  let a: PeerProcess
  let b: PeerProcess
  let added
  const search = (input: object) => a.client.call('search', input)
  const results = async (input: object) => (await search(input)).results

  before(async () => {
    ;[a, b] = await lab.network('a', 'b')
    for (const [path, text] of Object.entries(shop)) lab.file(`shop/${path}`, text)
    symlinkSync(lab.file('outside.txt', 'hunter2'), lab.path('shop/link.txt'))
    added = await b.are('add', '--source', lab.path('shop'))
  })

  it('leaves out what git ignores, and names the secrets and links that it leaves out', async () => {
    assert.match(added.stdout, /8 files of .*shop, as shop/)
    for (const path of ['.env', 'config/secrets.json', 'deploy', 'link.txt'])
      assert.ok(added.stderr.includes(`left out ${path}:`), added.stderr)
    const { results, complete } = await search({ grep: 'hunter2' })
    assert.deepEqual([results, complete], [[], true])
  })

  it('is found by words from another peer, with file and line', async () => {
    const { stdout } = await a.are('search', 'add', 'tax')
    assert.match(
      stdout,
      /^shop\tsource\tb\t.*\n\tsrc\/gross.ts:5: gross\(net: number\): number\n\t +Adds the tax.\n\t +import gross from '.\/src\/gross.ts'/,
    )
    const [{ lines }] = await results({ words: 'auditors' })
    assert.deepEqual(lines, [
      { file: 'src/gross.ts', line: 6, text: 'Rounded, as the auditors asked.' },
    ])
  })

  it('is found by pattern, manifest and export, also where a module cannot load', async () => {
    assert.equal((await results({ grep: 'slice\\(' }))[0]!.lines![0]!.file, 'lib/iban.js')
    assert.equal((await results({ where: 'pkg.files' }))[0]!.tree, lab.path('shop'))
    const [{ file, line }] = await results({ export: 'openLedger' })
    assert.deepEqual([file, line], ['src/store.ts', 2])
  })

  it('is found by example in TypeScript and inner modules, and says what did not load', async () => {
    const usage = ({ importLine, call, file, line }) => [importLine, call, file, line]
    const { results: taxed, untried } = await search({ examples: ['50 => 60'] })
    assert.deepEqual(taxed.map(usage), [
      ["import gross from './src/gross.ts'", 'gross(50)', 'src/gross.ts', 5],
    ])
    assert.match(
      untried[0]!.reason,
      /src\/store\.ts: .*'pg'\. Name its package in the "dependencies"/,
    )
    const [hit] = await results({ examples: ['"FR76" => "FR"'] })
    assert.deepEqual([hit!.export, hit!.file, hit!.line], ['countryOfIban', 'lib/iban.js', 3])
  })

  it('claims no name, and is given to no installer', async () => {
    assert.deepEqual(await b.client.call('list', {}), [])
    assert.equal((await fetch(`${b.ready.api}/npm/shop`)).status, 404)
    await assert.rejects(a.client.call('get', { name: 'shop', out: lab.path('out') }), {
      code: 'not-found',
    })
    await a.client.call('add', { paths: [lab.package('published', { name: 'shop' })] })
    assert.deepEqual((await results({ words: 'shop' })).map(it => it.tree).sort(), [
      lab.path('shop'),
      undefined,
    ])
  })

  it('is kept current by a watch, across a restart and past a syntax error', async () => {
    const tools = lab.path('repo/tools')
    lab.file('repo/tools/one.ts', 'export const twice = (n: number) => 2 * n')
    execFileSync('git', ['init', '-q', lab.path('repo')])
    lab.file('repo/.git/info/exclude', 'scratch.ts')
    await a.json('add', '--source', tools, '--watch')
    await a.kill()
    await a.up()
    lab.file('repo/tools/scratch.ts', 'export const thrice = (n: number) => 3 * n')
    lab.file('repo/tools/draft.ts', 'export function (')
    lab.file('repo/tools/two.ts', 'export const thrice = (n: number) => 3 * n')
    await eventually('the new file', async () => (await results({ words: 'thrice' }))[0])
    const { results: hits, untried } = await search({ examples: ['7 => 21'], words: 'thrice' })
    assert.deepEqual(
      hits.map(it => it.file),
      ['two.ts'],
    )
    assert.match(untried[0]!.reason, /draft\.ts/)

    rmSync(tools, { recursive: true })
    await eventually(
      'the problem',
      async () => (await a.client.call('watches', {}))[0]!.problems[0],
    )
    assert.match(
      (await search({ grep: 'x' })).untried[0]!.reason,
      /out of date. There is no folder/,
    )
    await a.client.call('unwatch', { path: tools })
    await a.json('sources', '--remove', tools)
    assert.deepEqual(await results({ words: 'thrice' }), [])
  })

  it('does not pass for searched by a pattern if a file was too large to copy', async () => {
    lab.file('large/index.js', '1')
    lab.file('large/data.js', 'x'.repeat(9 * 2 ** 20))
    await a.client.call('add-source', { path: lab.path('large') })
    const { complete, untried } = await search({ grep: 'needle' })
    assert.deepEqual(
      [complete, untried[0]!.reason],
      [false, 'data.js was not copied: it is over 8 MiB.'],
    )
  })

  it('is refused, with the cause, if it is no folder or has nothing to search', async () => {
    const add = (path: string) => a.client.call('add-source', { path })
    await assert.rejects(add(lab.path('nowhere')), /There is no folder/)
    await assert.rejects(add(lab.path('shop/deploy')), /is a file/)
    lab.file('bare/.env', 'KEY=1')
    await assert.rejects(add(lab.path('bare')), /has no text file/)
  })
})
