import { isUtf8 } from 'node:buffer'
import { readFile, realpath, stat } from 'node:fs/promises'
import { basename, dirname, extname, relative } from 'node:path'
import { type BuildFailure, build, type Plugin } from 'esbuild'
import { AreError, hasCode, messageOf } from '../../errors.ts'
import { bundleLimits, MiB } from '../../limits.ts'
import { distFile } from '../../platform/sandbox/dist-file.ts'
import { explainFailure } from './build-failure.ts'

export interface AgentBundle {
  /** CommonJS that requires nothing but `are-agents/agent`. */
  source: string
  sourceMap: string
}

const agentExtensions = ['.ts', '.mts', '.js', '.mjs']

/**
 * Bundles an agent's file with all that it imports. The result does not depend on where it lies.
 * `whyNot` gives the reason if a file, named by its real path, may not be read.
 */
export async function bundleAgent(
  file: string,
  whyNot?: (path: string) => string | undefined,
): Promise<AgentBundle> {
  const entry = await locate(file)
  const folder = dirname(entry)
  const { outputFiles, metafile } = await build({
    absWorkingDir: folder,
    entryPoints: [`./${basename(entry)}`],
    outfile: 'are-bundle.out.js',
    write: false,
    bundle: true,
    format: 'cjs',
    // The sandbox is most like a web worker: packages then pick builds that need neither Node nor DOM.
    platform: 'browser',
    conditions: ['worker', 'module'],
    target: 'es2023',
    // QuickJS decodes base64 natively, which makes imported bytes cheap to load.
    supported: { 'from-base64': true },
    loader: {
      // esbuild knows extensions in lower case only.
      [extname(file)]: /ts$/i.test(file) ? 'ts' : 'js',
      '.txt': 'text',
      '.md': 'text',
      '.csv': 'text',
      '.html': 'text',
      '.bin': 'binary',
      '.wasm': 'binary',
    },
    keepNames: true,
    sourcemap: 'external',
    sourcesContent: false,
    metafile: true,
    logLevel: 'silent',
    plugins: [aclCodecs, suppliedByHost, ...(whyNot ? [confined(whyNot)] : []), utf8Only(folder)],
  }).catch((failure: BuildFailure) => {
    throw failure.errors ? explainFailure(failure.errors, file) : failure
  })

  const output = (suffix: string): string =>
    outputFiles.find(({ path }) => path.endsWith(suffix))?.text ?? ''
  const bundle = withoutMachinePaths(output('.js'), output('.js.map'), Object.keys(metafile.inputs))
  const sizeBytes = Buffer.byteLength(bundle.source)
  if (sizeBytes > bundleLimits.codeBytes) {
    throw new AreError(
      'invalid',
      `${file} comes to ${(sizeBytes / MiB).toFixed(1)} MiB with its imports, and the limit ` +
        `codeBytes is ${bundleLimits.codeBytes / MiB} MiB. Launch large files as resources instead.`,
    )
  }
  return bundle
}

async function locate(file: string): Promise<string> {
  const stats = await stat(file).catch(error => {
    const problem = hasCode(error, 'ENOENT')
      ? 'does not exist'
      : `cannot be read (${messageOf(error)})`
    throw new AreError('invalid', `The agent file ${file} ${problem}.`)
  })
  if (stats.isDirectory()) {
    throw new AreError(
      'invalid',
      `${file} is a folder. Name the file that exports the agent's class.`,
    )
  }
  if (!stats.isFile() || !agentExtensions.includes(extname(file).toLowerCase())) {
    throw new AreError(
      'invalid',
      `${file} is not an agent file. Name one that ends in ${agentExtensions.join(', ')}.`,
    )
  }
  return realpath(file)
}

/** From this installation, so that the agent's file needs no project. */
const aclCodecs: Plugin = {
  name: 'acl-codecs',
  setup(bundler) {
    bundler.onResolve({ filter: /^are-agents\/acl$/ }, () => ({ path: 'acl', namespace: 'are' }))
    bundler.onLoad({ filter: /^acl$/, namespace: 'are' }, async () => ({
      contents: await readFile(distFile('acl.js')),
    }))
  },
}

const suppliedByHost: Plugin = {
  name: 'supplied-by-host',
  setup(bundler) {
    bundler.onResolve({ filter: /^are-agents(\/|$)/ }, ({ path }) =>
      path === 'are-agents/agent'
        ? { path, external: true }
        : { errors: [{ text: `An agent imports "are-agents/agent", not "${path}".` }] },
    )
  },
}

function confined(whyNot: (path: string) => string | undefined): Plugin {
  return {
    name: 'confined',
    setup(bundler) {
      bundler.onLoad({ filter: /./, namespace: 'file' }, ({ path }) => {
        const text = whyNot(path)
        return text === undefined ? undefined : { errors: [{ text }] }
      })
    },
  }
}

/** esbuild would garble another encoding, or report it as a syntax error. */
function utf8Only(folder: string): Plugin {
  return {
    name: 'utf8-only',
    setup(bundler) {
      bundler.onLoad({ filter: /\.([cm]?[jt]s|json|txt|md|csv|html)$/i }, async ({ path }) => {
        const name = relative(folder, path)
        if (name.includes('node_modules')) return undefined
        const bytes = await readFile(path)
        // UTF-16 with no byte order mark passes for UTF-8, but has a zero in its first two bytes.
        if (isUtf8(bytes) && !bytes.subarray(0, 2).includes(0)) return undefined
        return { errors: [{ text: `${name} is not UTF-8 text. Save it as UTF-8.` }] }
      })
    },
  }
}

/** esbuild names each module by the way to it, which for a linked package spells out the disk. */
function withoutMachinePaths(source: string, sourceMap: string, inputs: string[]): AgentBundle {
  const shorten = (path: string): string =>
    path.replace(/^(\.\.\/.*?)?node_modules\//, 'node_modules/')
  const shortened = new Map(inputs.map(path => [path, shorten(path)]))
  const map = JSON.parse(sourceMap)
  return {
    // Both kinds of mention stand on lines that the source map does not cover.
    source: source.replace(
      /(?<=^\/\/ )\.\.\/.*$|(?<=^ {2}")\.\.\/.*(?="\()/gm,
      path => shortened.get(path) ?? path,
    ),
    sourceMap: JSON.stringify({ ...map, sources: map.sources.map(shorten) }),
  }
}
