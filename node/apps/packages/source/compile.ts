// Makes a working tree loadable by Node's own rules, which are all that a trial's sandbox knows.

import { posix } from 'node:path'
import { type BuildFailure, build, type Loader, type Plugin } from 'esbuild'
import { type Files, scriptName } from '../functions/reading/files.ts'
import type { Resolver } from '../functions/reading/resolver.ts'
import { isModuleFile } from '../functions/reading/tree-outline.ts'
import { textOf } from '../text-files.ts'
import { hasModuleSyntax } from '../trial/thread/loader.ts'
import { sourceLimits } from './limits.ts'
import { compiledFolder, compiledNameOf } from './tree.ts'

const asset = /\.(?:s?css|sass|less|svg|png|jpe?g|gif|webp|avif|woff2?)(?:\?.*)?$/
const namespace = 'tree'

/** The tree's files, with an ES module for each that is no plain CommonJS. */
export async function compiled(resolver: Resolver): Promise<Files> {
  const { files } = resolver
  const isPlain = (file: string, bytes: Buffer): boolean =>
    /\.c?js$/.test(file) && !hasModuleSyntax(textOf(bytes))
  const entries = new Set(
    [...files]
      .filter(([file, bytes]) => isModuleFile(file) && !isPlain(file, bytes))
      .map(([file]) => file),
  )
  const kept: Files = new Map([...files].filter(([file]) => !/\.[cm]?tsx?$/.test(file)))
  const faults = new Map<string, string>()
  for (let round = 1; entries.size > 0; round++) {
    try {
      return new Map([...kept, ...(await bundle(resolver, entries, faults))])
    } catch (error) {
      const { errors } = error as Partial<BuildFailure>
      if (!errors) throw error
      for (const { location, text } of errors) {
        const file = location?.file.slice(`${namespace}:`.length)
        if (file && !faults.has(file)) faults.set(file, `${file}:${location?.line}: ${text}`)
      }
      if (round < sourceLimits.compileRounds) continue
      // The tree can still be read and searched, and a trial of each module gives this reason.
      for (const file of entries)
        kept.set(
          `${compiledFolder}/${compiledNameOf(file)}.mjs`,
          Buffer.from(failing(errors[0]?.text ?? '')),
        )
      break
    }
  }
  return kept
}

function failing(fault: string): string {
  return `throw new SyntaxError(${JSON.stringify(fault)});`
}

/** A file among `faults` throws as it loads, which fails only the modules that import it. */
async function bundle(
  resolver: Resolver,
  entries: Set<string>,
  faults: Map<string, string>,
): Promise<[string, Buffer][]> {
  const fromTree: Plugin = {
    name: namespace,
    setup({ onResolve, onLoad }): void {
      onResolve({ filter: /.*/ }, ({ path, importer, kind }) => {
        if (kind === 'entry-point') return { path: [...entries][Number(path)] as string, namespace }
        if (asset.test(path)) return { path, namespace: 'asset' }
        const file = resolver.resolve(importer, path, 'code')
        if (file && (entries.has(file) || !scriptName.test(file))) return { path: file, namespace }
        return { path: file ? `../${file}` : path, external: true }
      })
      onLoad({ filter: /.*/, namespace: 'asset' }, () => ({ contents: 'module.exports = {}' }))
      onLoad({ filter: /.*/, namespace }, ({ path }) => {
        const fault = faults.get(path)
        if (fault) return { contents: `${failing(fault)} module.exports = {}` }
        return { contents: textOf(resolver.files.get(path) as Buffer), loader: loaderOf(path) }
      })
    },
  }
  const { experimentalDecorators } = Object(resolver.settingsIn('tsconfig.json').compilerOptions)
  const { outputFiles } = await build({
    entryPoints: [...entries].map((file, at) => ({ in: `${at}`, out: compiledNameOf(file) })),
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'es2022',
    outdir: compiledFolder,
    outExtension: { '.js': '.mjs' },
    tsconfigRaw: { compilerOptions: { experimentalDecorators: experimentalDecorators === true } },
    write: false,
    logLevel: 'silent',
    plugins: [fromTree],
  })
  return outputFiles.map(({ path, contents }) => [
    posix.join(compiledFolder, path.split(/[/\\]/).at(-1) ?? ''),
    Buffer.from(contents),
  ])
}

function loaderOf(file: string): Loader {
  if (/\.[cm]?ts$/.test(file)) return 'ts'
  if (file.endsWith('.tsx')) return 'tsx'
  if (file.endsWith('.json')) return 'json'
  return scriptName.test(file) ? 'jsx' : 'text'
}
