// Builds the agent that evaluates a search's predicate, and what runs beside a package on trial:
// the runtime, and stand-ins for Node's modules.
import { createRequire } from 'node:module'
import { build } from 'esbuild'

/** A final slash names the npm package, and not Node's own module. */
const libraries = {
  'abort-controller': 'abort-controller/dist/abort-controller.js',
  assert: 'assert/',
  buffer: 'buffer/',
  events: 'events/',
  path: 'path-browserify',
  punycode: 'punycode/',
  querystring: 'querystring-es3',
  stream: 'readable-stream/lib/ours/browser.js',
  string_decoder: 'string_decoder/',
  url: 'url/',
  util: 'util/',
}

/** They get each other at run time, so that a sandbox has one `Buffer` and one `EventEmitter`. */
const sharedModules = {
  name: 'shared-modules',
  setup(bundler) {
    const filter = /^(?:buffer|events|process|punycode|stream|string_decoder|util)\/?$/
    bundler.onResolve({ filter }, ({ path }) => ({ path: path.replace('/', ''), external: true }))
  },
}

export default function buildPackages({ agentBundle }) {
  const { resolve } = createRequire(import.meta.url)
  const files = Object.entries(libraries).map(([name, library]) => [name, resolve(library)])
  return Promise.all([
    build({ ...agentBundle, entryPoints: { predicate: 'agents/apps/packages/predicate.ts' } }),
    build({
      entryPoints: { trial: 'agents/apps/packages/trial/main.ts' },
      outdir: 'dist/sandbox',
      bundle: true,
      metafile: true,
      format: 'iife',
      target: 'es2023',
    }),
    build({
      entryPoints: Object.fromEntries(files),
      outdir: 'dist/sandbox/built-ins',
      bundle: true,
      metafile: true,
      format: 'cjs',
      platform: 'browser',
      define: { self: 'globalThis' },
      plugins: [sharedModules],
      target: 'es2023',
    }),
  ])
}
