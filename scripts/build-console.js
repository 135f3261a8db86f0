// Builds the console's pages. A peer reads these files only when a browser asks for them.
import { build } from 'esbuild'
import { globSync } from 'tinyglobby'

const files = ['index.html', 'icon.svg', 'main.tsx', 'peer/streams-worker.ts']

export function buildConsole() {
  return build({
    entryPoints: [
      ...files.map(file => `node/doors/console/web/${file}`),
      ...globSync('node/apps/*/pages/*-worker.ts'),
    ],
    entryNames: '[name]',
    outdir: 'dist/console',
    bundle: true,
    metafile: true,
    minify: true,
    legalComments: 'none',
    loader: { '.html': 'copy', '.svg': 'copy', '.tacl': 'text' },
    // Its browser build brings polyfills that the content security policy would refuse.
    alias: { json5: 'json5/lib/index.js' },
    format: 'esm',
    target: 'es2023',
  })
}
