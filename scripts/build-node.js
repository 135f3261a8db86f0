// Builds what runs in Node. Libraries are left in node_modules, where `npm audit` sees them and a
// user's `overrides` replace them.
import { readFileSync } from 'node:fs'
import { basename, resolve } from 'node:path'
import { build } from 'esbuild'
import { globSync } from 'tinyglobby'
import { sharedShapes } from './shared-shapes.js'

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'))
const installed = Object.keys(dependencies)

/** A library in `devDependencies` would be copied into dist/ without anyone's noticing. */
const onlyDependencies = {
  name: 'only-dependencies',
  setup(bundler) {
    bundler.onLoad({ filter: /node_modules/ }, ({ path }) => ({
      errors: [{ text: `${path} runs in Node, so its package belongs in "dependencies".` }],
    }))
  },
}

/** zod keeps its settings in globals, and would share them with the zod of a user's test. */
const withPrivateZod = {
  name: 'with-private-zod',
  setup(bundler) {
    bundler.onLoad({ filter: /zod.v4.core.(core|registries)\.js$/ }, ({ path }) => ({
      contents: `const globalThis = {};${readFileSync(path, 'utf8')}`,
    }))
    // Half of zod is its messages in other languages, which `z.locales` keeps from being dropped.
    bundler.onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({ contents: 'export {}' }))
  },
}

const forNode = {
  outdir: 'dist',
  bundle: true,
  external: installed,
  plugins: [onlyDependencies, sharedShapes],
  metafile: true,
  platform: 'node',
  target: 'node20',
  format: 'esm',
}

/**
 * The `are` command is one file, since each further one slows its start. What it imports only when
 * needed, such as the peer, is left out and noted in `lateParts`.
 */
function buildCommand(lateParts) {
  const withoutLateParts = {
    name: 'without-late-parts',
    setup(bundler) {
      bundler.onResolve({ filter: /\.ts$/ }, ({ kind, path, resolveDir }) => {
        if (kind !== 'dynamic-import') return undefined
        const name = `chunks/${basename(path, '.ts')}`
        lateParts[name] = resolve(resolveDir, path)
        return { path: `./${name}.js`, external: true }
      })
    },
  }
  const entryPoints = { are: 'node/doors/cli/are.ts' }
  return build({ ...forNode, entryPoints, plugins: [withoutLateParts, onlyDependencies] })
}

/** Each `NAME-worker.ts` becomes `dist/NAME-worker.js`. Those of pages run in the browser. */
function workers() {
  return globSync('node/**/*-worker.ts', { ignore: '**/pages/**' })
}

export async function buildForNode() {
  const lateParts = {}
  const command = await buildCommand(lateParts)
  return Promise.all([
    command,
    build({
      ...forNode,
      entryPoints: { index: 'node/index.ts', ...lateParts },
      // Splitting keeps what is seldom used out of a peer's start.
      splitting: true,
      chunkNames: 'chunks/[name]-[hash]',
    }),
    build({
      ...forNode,
      entryPoints: { testing: 'node/testing/index.ts' },
      // It runs in its users' tests, so it has this function without adding it to their `Promise`.
      define: { 'Promise.withResolvers': 'withResolvers' },
      inject: ['node/platform/with-resolvers.ts'],
      external: installed.filter(name => name !== 'zod'),
      plugins: [withPrivateZod],
    }),
    // One file for each thread, cut to what it uses: a thread pays for all that it loads.
    build({ ...forNode, entryPoints: workers(), entryNames: '[name]' }),
  ])
}
