// Most of a peer's start is Node finding and reading the 900 files of its libraries, and tests start
// hundreds of peers. So they run a copy of dist/ into which those same files have been linked.
// Benchmarks, and the tests of installing, embedding, the demo and what is loaded, run dist/ itself.
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
} from 'node:fs'
import { join } from 'node:path'
import { type BuildOptions, buildSync } from 'esbuild'
import { globSync } from 'tinyglobby'
import { hashOf } from '../../crypto/hash.ts'
import { distFile } from '../../node/platform/sandbox/dist-file.ts'

const root = distFile('..')
const copies = join(root, '.cache/prelinked')

/** These look for files beside their own, or are loaded too seldom to be worth linking. */
const leftOut = [
  ...['classic-level', 'esbuild', 'jsonc-parser', 'msgpackr', 'pino', 'quickjs-wasi'],
  ...['@npmcli/*', '@pnpm/*', '@yarnpkg/*', 'cacache', 'npm-*', 'prom-client', 'selfsigned'],
]

let program: string | undefined

/** The copy's `are.js`. The copy is made once for each build. */
export function prelinkedProgram(): string {
  if (program) return program
  const sources = ['package.json', 'package-lock.json', 'dist/*.js', 'dist/chunks/*.js']
  const files = globSync(sources, { cwd: root }).sort()
  const name = hashOf(files.map(file => hashOf(readFileSync(join(root, file)))).join()).slice(0, 12)
  if (!existsSync(join(copies, name))) makeCopy(name)
  program = join(copies, name, 'dist/are.js')
  return program
}

/** It appears whole or not at all, also when two test processes make it at once. */
function makeCopy(name: string): void {
  mkdirSync(copies, { recursive: true })
  for (const old of readdirSync(copies).filter(other => !other.startsWith(name)))
    rmSync(join(copies, old), { recursive: true, force: true })
  const draft = mkdtempSync(join(copies, `${name}-`))
  const options: BuildOptions = {
    outdir: join(draft, 'dist'),
    bundle: true,
    external: leftOut,
    minifyWhitespace: true,
    lineLimit: 200,
    platform: 'node',
    format: 'esm',
    // Libraries in CommonJS require Node's own modules.
    banner: {
      js: "const require = process.getBuiltinModule('module').createRequire(import.meta.url);",
    },
    // Ours would tell esbuild how to compile the libraries.
    tsconfigRaw: {},
    logLevel: 'error',
  }
  const command = [distFile('are.js'), distFile('chunks/run-peer.js')]
  buildSync({ ...options, entryPoints: command, splitting: true })
  buildSync({ ...options, entryPoints: [distFile('*-worker.js')] })
  // `distFile` goes by the nearest package.json.
  copyFileSync(join(root, 'package.json'), join(draft, 'package.json'))
  for (const path of ['examples', ...readdirSync(distFile('.')).map(file => `dist/${file}`)])
    if (!existsSync(join(draft, path))) symlinkSync(join(root, path), join(draft, path), 'junction')
  try {
    renameSync(draft, join(copies, name))
  } catch (error) {
    rmSync(draft, { recursive: true, force: true })
    if (!existsSync(join(copies, name))) throw error
  }
}
