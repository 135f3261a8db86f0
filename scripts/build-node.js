// Builds what runs in Node. Libraries are bundled, since finding and reading their two thousand
// files took most of a peer's start.
import { readFileSync } from 'node:fs'
import { basename, resolve } from 'node:path'
import { build } from 'esbuild'

/**
 * Users install only what has native code or finds files of its own at run time, and zod, which an
 * example imports. Every other library is in `devDependencies`.
 */
const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'))
const unbundled = Object.keys(dependencies).filter(name => name !== 'zod')

/** Bundled CommonJS libraries get Node's own modules from it. */
const defineRequire = `import { createRequire as requireAt } from 'node:module';
const require = requireAt(import.meta.url);`

/** Half of zod is its messages in other languages, which `z.locales` keeps from being dropped. */
const withoutLocales = {
  name: 'without-locales',
  setup(bundler) {
    bundler.onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({ contents: 'export {}' }))
  },
}

/** zod keeps its settings in globals, and would share them with the zod of a user's test. */
const withPrivateZod = {
  name: 'with-private-zod',
  setup(bundler) {
    bundler.onLoad({ filter: /zod.v4.core.(core|registries)\.js$/ }, ({ path }) => ({
      contents: `const globalThis = {};${readFileSync(path, 'utf8')}`,
    }))
  },
}

const forNode = {
  outdir: 'dist',
  bundle: true,
  external: unbundled,
  // Its main file hides its imports from a bundler.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  banner: { js: defineRequire },
  // Their whole texts go into one file.
  legalComments: 'none',
  plugins: [withoutLocales],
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
  return build({ ...forNode, entryPoints, plugins: [withoutLateParts] })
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
      plugins: [withoutLocales, withPrivateZod],
    }),
    // One file for each thread, cut to what it uses: a thread pays for all that it loads.
    build({
      ...forNode,
      entryPoints: {
        'sandbox-worker': 'node/platform/sandbox/worker.ts',
        'grep-worker': 'node/apps/packages/sifting/grep-worker.ts',
        'filter-worker': 'node/apps/host/files/filter-worker.ts',
        'knowledge-load-worker': 'node/apps/knowledge/loading/worker.ts',
        'knowledge-query-worker': 'node/apps/knowledge/answering/worker.ts',
        'trial-worker': 'node/apps/packages/trial/thread/worker.ts',
        'service-worker': 'node/apps/host/operator/worker.ts',
      },
    }),
  ])
}
