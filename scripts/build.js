// Builds dist/. With --types it also writes the declarations, which takes longer.
import { rmSync } from 'node:fs'
import { build } from 'esbuild'
import { globSync } from 'tinyglobby'
import { buildConsole } from './build-console.js'
import { buildGrammars } from './build-grammars.js'
import { buildForNode } from './build-node.js'
import { buildTrialRuntime } from './build-trial-runtime.js'
import { writeLicences } from './write-licences.js'
import { writeLinkPackage } from './write-link-package.js'

rmSync('dist/chunks', { recursive: true, force: true })

const builtInBundles = globSync('agents/apps/*/built-in/index.ts')

buildGrammars()

const results = await Promise.all([
  build({
    entryPoints: { acl: 'agents/apps/fipa/acl/index.ts' },
    outdir: 'dist',
    // The XML library goes in too: this one file is bundled with the agents that import it.
    bundle: true,
    metafile: true,
    format: 'esm',
    platform: 'neutral',
    mainFields: ['main'],
    target: 'es2023',
  }),
  buildForNode(),
  build({
    entryPoints: { agent: 'agents/sdk/index.ts' },
    outdir: 'dist',
    bundle: true,
    metafile: true,
    packages: 'external',
    platform: 'node',
    target: 'node20',
    format: 'esm',
  }),
  build({
    entryPoints: { guest: 'agents/guest/main.ts' },
    outdir: 'dist/sandbox',
    bundle: true,
    metafile: true,
    format: 'iife',
    globalName: 'guest',
    target: 'es2023',
  }),
  build({
    entryPoints: {
      ...Object.fromEntries(builtInBundles.map(file => [file.split('/')[2], file])),
      predicate: 'agents/apps/packages/predicate.ts',
    },
    outdir: 'dist/sandbox',
    bundle: true,
    metafile: true,
    format: 'cjs',
    platform: 'neutral',
    external: ['are-agents/agent'],
    keepNames: true,
    target: 'es2023',
  }),
  buildTrialRuntime(),
  buildConsole(),
])
writeLicences(results.flat(), 'dist/LICENSES.txt')
writeLinkPackage()

if (process.argv.includes('--types')) (await import('./build-types.js')).buildTypes()
