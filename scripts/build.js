// Builds dist/. With --types it also writes the declarations, which takes longer.
import { execSync } from 'node:child_process'
import { rmSync } from 'node:fs'
import { basename, dirname } from 'node:path'
import { build } from 'esbuild'
import { globSync } from 'tinyglobby'
import { buildTrialRuntime } from './build-trial-runtime.js'

rmSync('dist/chunks', { recursive: true, force: true })

const builtInBundles = globSync('agents/built-in/*/index.ts')

await Promise.all([
  build({
    entryPoints: {
      are: 'node/doors/cli/main.ts',
      index: 'node/index.ts',
      agent: 'agents/sdk/index.ts',
      'grep-worker': 'node/services/sifting/grep-worker.ts',
      'filter-worker': 'node/services/files/filter-worker.ts',
      'trial-worker': 'node/services/trial/thread/worker.ts',
      'service-worker': 'node/services/operator/worker.ts',
    },
    outdir: 'dist',
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    // Splitting keeps libp2p out of the commands that only talk to a running peer.
    splitting: true,
    packages: 'external',
    platform: 'node',
    target: 'node20',
    format: 'esm',
  }),
  build({
    entryPoints: { 'sandbox-worker': 'node/platform/sandbox/worker.ts' },
    outdir: 'dist',
    // Libraries go in too, cut to what is used: each thread pays for all that it loads.
    bundle: true,
    external: ['tweetnacl', 'quickjs-wasi'],
    platform: 'node',
    target: 'node20',
    format: 'esm',
  }),
  build({
    entryPoints: { guest: 'agents/guest/main.ts' },
    outdir: 'dist/sandbox',
    bundle: true,
    format: 'iife',
    globalName: 'guest',
    target: 'es2023',
  }),
  build({
    entryPoints: {
      ...Object.fromEntries(builtInBundles.map(file => [basename(dirname(file)), file])),
      predicate: 'agents/built-in/predicate.ts',
    },
    outdir: 'dist/sandbox',
    bundle: true,
    format: 'cjs',
    platform: 'neutral',
    external: ['are-agents/agent'],
    keepNames: true,
    target: 'es2023',
  }),
  buildTrialRuntime(),
])

if (process.argv.includes('--types')) {
  execSync('tsc -p tsconfig.types.json', { stdio: 'inherit' })
}
