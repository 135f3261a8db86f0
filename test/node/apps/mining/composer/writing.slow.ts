import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import fc from 'fast-check'
import { create } from 'tar'
import type { Program } from '../../../../../agents/apps/mining/formats/program.ts'
import { parseExample } from '../../../../../agents/apps/packages/formats/example.ts'
import { mining } from '../../../../../node/apps/mining/app.ts'
import { compile } from '../../../../../node/apps/mining/composer/code/module-source.ts'
import { declarationsOf } from '../../../../../node/apps/mining/composer/output/types.ts'
import { programSchema } from '../../../../../node/apps/mining/composer/program-schema.ts'
import { packages } from '../../../../../node/apps/packages/app.ts'
import { resultInNode } from '../mining-cases.ts'
import { chainOf, useComposer } from './scene.ts'

describe('the written package', () => {
  const scene = useComposer({
    first: [
      { license: 'MIT', dependencies: { mark: '^1', unused: '^1' } },
      "import mark from 'mark'; export default text => text + mark",
      { LICENSE: 'Use it.\n```\n# no heading' },
    ],
    second: [
      { dependencies: { mark: '^2' } },
      "import mark from 'mark'; export default text => text + mark",
    ],
    mark: [{}, "export default '1'"],
    'mark-2': [{ name: 'mark', version: '2.0.0' }, "export default '2'"],
    damaged: [{}, 'export default text => text'],
  })
  const { lab } = scene

  function write(out: string, program: Program, example: string, text = 'mark it twice') {
    const order = { program, text, examples: [parseExample(example)], out }
    return scene.peer.apps.partsOf(mining).packageWriter.write(order, new AbortController().signal)
  }

  it('runs in plain Node with its whole tree, and passes its own test', async () => {
    const out = lab.path('new/deep/First')
    const text = 'mark */ throw 1 /* it\u2028```\ntwice \x1b[2J\x07'
    const written = await write(out, chainOf('first', 'second'), '"a" => "a12"', text)
    const read = (file: string) => readFileSync(join(out, file), 'utf8')

    assert.equal(await resultInNode(out, '"b" => 0'), 'b12')
    await promisify(execFile)(process.execPath, ['index.test.js'], { cwd: out })
    assert.equal(read('index.js'), written.source)
    const { name, dependencies } = JSON.parse(read('package.json'))
    assert.deepEqual([name, dependencies], ['first-mined', { first: '1.0.0', second: '1.0.0' }])
    assert.match(read('index.d.ts'), /\(text: string\): string\n$/)
    assert.match(read('LICENSES.md'), /first@1.0.0`\n\nLicence: `MIT`\n\n````text\nUse it/)
    assert.doesNotMatch(read('README.md'), /(?!\n)\p{Cc}/u)
    assert.equal(written.dependencies.length, 4)
    assert.match(written.warnings.join(), /first@1.0.0 needs unused/)
  })

  it('installs with npm offline, in its folder and as a tarball', async () => {
    const out = lab.path('offline/mined')
    await write(out, chainOf('second'), '"a" => "a2"')
    const file = lab.path('offline/mined.tgz')
    await create({ cwd: lab.path('offline'), file, gzip: true }, ['mined'])
    const project = lab.package(
      'offline/project',
      { name: 'project', type: 'module' },
      { 'index.js': "export { default } from 'mined'" },
    )
    const flags = ['--offline', '--no-audit', '--cache', lab.path('offline/cache')]
    for (const [cwd, ...what] of [[project, file], [out]] as [string, ...string[]][]) {
      const shell = process.platform === 'win32'
      await promisify(execFile)('npm', ['install', ...what, ...flags], { cwd, shell })
      assert.equal(await resultInNode(cwd, '"b" => 0'), 'b2')
    }
  })

  it('goes into an empty folder, and never into one that holds a file', async () => {
    const out = lab.path('empty')
    mkdirSync(out)
    await write(out, chainOf('second'), '"a" => "a2"')
    const before = readdirSync(out)
    assert.ok(before.includes('index.js') && !before.some(name => name.startsWith('.')))
    await assert.rejects(write(out, chainOf('first'), '"a" => "a1"'), /is not empty/)
    assert.deepEqual(readdirSync(out), before)
    await assert.rejects(
      write(lab.file('file', 'mine'), chainOf('first'), '"a" => "a1"'),
      /not a folder/,
    )
  })

  it('leaves nothing behind if the program fails an example, or a package cannot be unpacked', async () => {
    const parent = lab.path('parent')
    mkdirSync(parent)
    await assert.rejects(write(join(parent, 'a'), chainOf('first'), '"a" => "a2"'), /every example/)

    const program = chainOf('second', 'damaged')
    await write(lab.path('whole'), program, '"a" => "a2"')
    const { warehouse } = scene.peer.apps.partsOf(packages)
    rmSync(warehouse.tarballPath(warehouse.versions('damaged')[0]!))
    await assert.rejects(write(join(parent, 'b/c'), program, '"a" => "a2"'), /cannot be read/)
    assert.deepEqual(readdirSync(parent), [])
  })

  it('refuses a program that would reach outside its packages', async () => {
    const [step] = chainOf('first').steps
    const callees = [
      { ...step!.callee, name: 'node:fs' },
      { ...step!.callee, subpath: '../../x' },
      { ...step!.callee, keys: ['default', 'constructor'] },
      { kind: 'property', name: 'constructor' },
      { kind: 'basic', name: 'eval' },
    ]
    for (const callee of callees) {
      const program: any = { format: 1, inputs: 1, steps: [{ ...step, callee }] }
      await assert.rejects(write(lab.path('no'), program, '1 => 1'), /cannot be written/)
    }
    assert.ok(!existsSync(lab.path('no')))
  })

  it('declares an object parameter so that a value of an interface fits', () => {
    const examples = [parseExample('[{a: 1}] => {a: 1}')]
    const declared = declarationsOf(compile(chainOf('first'), examples, ''), examples, '')
    assert.match(declared, /\(list: object\[\]\): Record<string, unknown>/)
  })

  it('keeps any text as text', async () => {
    const awkward = fc.constantFrom(
      '*/',
      '`',
      '${',
      '$1',
      '$&',
      '"',
      "'",
      '\\',
      '\n',
      '\u2028',
      'a',
      ' ',
    )
    const texts = fc.string({ unit: awkward, maxLength: 8 })
    const property = fc.asyncProperty(texts, texts, texts, async (request, field, constant) => {
      const program = programSchema.parse({
        format: 1,
        inputs: 1,
        steps: [
          { callee: { kind: 'property', name: field }, operands: [{ input: 0 }] },
          { callee: { kind: 'basic', name: 'append' }, operands: [{ step: 0 }, { constant }] },
        ],
      })
      const { source } = compile(program, [{ args: [{}], result: '' }], request)
      const mined = await import(`data:text/javascript,${encodeURIComponent(source)}`)
      assert.equal(mined.default({ [field]: 'x' }), `x${constant}`)
    })
    await fc.assert(property, { seed: 8, numRuns: 60 })
  })
})
