// Builds dist/. With --types it also writes the declarations and renews the schemas of the API's
// answers. Both need the compiler, and take longer.
import { existsSync, rmSync } from 'node:fs'
import { build } from 'esbuild'
import { globSync } from 'tinyglobby'
import { buildConsole } from './build-console.js'
import { buildGrammars } from './build-grammars.js'
import { buildForNode } from './build-node.js'
import { writeLicences } from './write-licences.js'
import { writeLinkPackage } from './write-link-package.js'

rmSync('dist/chunks', { recursive: true, force: true })

const builtInBundles = globSync('agents/apps/*/built-in/index.ts')
/** Each one's default export builds what is particular to it, and returns esbuild's results. */
const ownSteps = globSync('agents/apps/*/build.js')

const agentBundle = {
  outdir: 'dist/sandbox',
  bundle: true,
  metafile: true,
  format: 'cjs',
  platform: 'neutral',
  external: ['are-agents/agent'],
  keepNames: true,
  target: 'es2023',
}

buildGrammars()

const results = await Promise.all([
  buildForNode(),
  build({
    entryPoints: { agent: 'agents/index.ts' },
    outdir: 'dist',
    bundle: true,
    metafile: true,
    packages: 'external',
    platform: 'node',
    target: 'node20',
    format: 'esm',
  }),
  build({
    entryPoints: { guest: 'agents/sandbox-entry.ts' },
    outdir: 'dist/sandbox',
    bundle: true,
    metafile: true,
    format: 'iife',
    globalName: 'guest',
    target: 'es2023',
  }),
  build({
    ...agentBundle,
    entryPoints: Object.fromEntries(builtInBundles.map(file => [file.split('/')[2], file])),
  }),
  ...ownSteps.map(async file => (await import(`../${file}`)).default({ agentBundle })),
  buildConsole(),
])
writeLicences(results.flat(), 'dist/LICENSES.txt')
writeLinkPackage()

const withTypes = process.argv.includes('--types')
if (withTypes) (await import('./build-types.js')).buildTypes()
if (withTypes || !existsSync('dist/answers.json'))
  (await import('./build-answers.js')).buildAnswers()
