// The files of a mined package that are its own.
import { basename } from 'node:path'
import { componentsOf } from '../../../../../agents/apps/mining/formats/program.ts'
import type { Example } from '../../../../../agents/apps/packages/formats/example.ts'
import { argumentsOf, literalOf } from '../../../../../agents/formats/literal.ts'
import { oneLine } from '../../../packages/warehouse/manifest.ts'
import type { Compiled } from '../code/module-source.ts'
import { codeSpan, fenced } from './markdown.ts'
import type { PackageOrder } from './order.ts'
import { declarationsOf } from './types.ts'

const nameChars = 100

/** The folder's name, as npm allows it. */
export function packageNameOf({ out, program }: PackageOrder): string {
  const words = basename(out)
    .toLowerCase()
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .match(/[a-z\d]+/g)
  const name = (words ?? ['mined']).join('-').slice(0, nameChars)
  // A package that has `exports` gets itself when it imports its own name.
  return componentsOf(program).some(it => it.name === name) ? `${name}-mined` : name
}

export function ownFilesOf(order: PackageOrder, compiled: Compiled): Record<string, string> {
  return {
    'index.js': compiled.source,
    'index.d.ts': declarationsOf(compiled, order.examples, order.text),
    'index.test.js': testOf(order.examples),
    'package.json': manifestOf(order),
    'README.md': readmeOf(order, compiled),
  }
}

function manifestOf(order: PackageOrder): string {
  const pinned = componentsOf(order.program).map(({ name, version }) => [name, version])
  const dependencies = Object.fromEntries(pinned.sort())
  const manifest = {
    name: packageNameOf(order),
    version: '1.0.0',
    description: oneLine(order.text, 300),
    type: 'module',
    main: 'index.js',
    types: 'index.d.ts',
    exports: { types: './index.d.ts', default: './index.js' },
    engines: { node: '>=20' },
    scripts: { test: 'node --test index.test.js' },
    dependencies,
    // Or npm would drop `node_modules` from a tarball, and ask its registry for the team's names.
    bundleDependencies: Object.keys(dependencies),
  }
  return `${JSON.stringify(manifest, null, 2)}\n`
}

function testOf(examples: Example[]): string {
  const tests = examples.map(
    (example, at) => `test('example ${at + 1}', async () => {
  assert.deepEqual(dataOf(await mined(${argumentsOf(example.args)})), ${literalOf(example.result)})
})`,
  )
  return `import assert from 'node:assert/strict'
import { test } from 'node:test'
import mined from './index.js'

${tests.join('\n\n')}

/** An example tells neither an object's class, nor a field that is undefined from none. */
function dataOf(value) {
  if (typeof value !== 'object' || value === null) return value
  if (Array.isArray(value)) return Array.from(value, dataOf)
  const fields = Object.entries(value).filter(([, field]) => field !== undefined)
  return Object.fromEntries(fields.map(([key, field]) => [key, dataOf(field)]))
}
`
}

function readmeOf(order: PackageOrder, { functionName, isAsync }: Compiled): string {
  const { text, examples, program } = order
  const calls = examples.map(
    example =>
      `${isAsync ? 'await ' : ''}${functionName}(${argumentsOf(example.args)})\n// ${literalOf(example.result)}`,
  )
  const components = componentsOf(program).map(
    ({ name, version, export: path }) => `- ${codeSpan(path)} of ${codeSpan(`${name}@${version}`)}`,
  )
  const sections = [
    `# ${packageNameOf(order)}`,
    'Composed by `are mine` for this request:',
    fenced(text),
    fenced([`import ${functionName} from './index.js'`, ...calls].join('\n\n'), 'js'),
    'It gives these examples, which `npm test` runs again. No other input has been checked.',
    ...(components.length > 0 ? ['It calls:', [...new Set(components)].join('\n')] : []),
    'All that it needs is in `node_modules`, under the terms in [LICENSES.md](LICENSES.md).',
  ]
  return `${sections.join('\n\n')}\n`
}
