import { randomUUID } from 'node:crypto'
import { realpath } from 'node:fs/promises'
import { isBuiltin } from 'node:module'
import { dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { BuildFailure, Plugin } from 'esbuild'
import { AreError } from '../../../errors.ts'

/** Makes one module of the service's own files, in `folder`, and returns its URL. */
export async function compileService(file: string, folder: string): Promise<string> {
  const entry = await realpath(file).catch(() => {
    throw new AreError('not-found', `The service file ${file} does not exist.`)
  })
  if (!/\.[cm]?[jt]s$/.test(entry)) {
    throw new AreError('invalid', `${file} is not a service file. Name a .ts or .js file.`)
  }
  const outfile = join(folder, `service-${randomUUID()}.mjs`)
  const url = JSON.stringify(pathToFileURL(entry).href)
  const [filename, ownFolder] = [JSON.stringify(entry), JSON.stringify(dirname(entry))]
  // Most peers have no service of their own, and start without the bundler.
  const { build } = await import('esbuild')
  await build({
    absWorkingDir: dirname(entry),
    entryPoints: [entry],
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    target: `node${process.versions.node}`,
    // Resolve as Node does, without the builds that packages keep for bundlers.
    conditions: [],
    mainFields: ['main'],
    // The module lies elsewhere, but must find the files beside its source.
    define: {
      'import.meta.url': url,
      'import.meta.filename': filename,
      'import.meta.dirname': ownFolder,
      __filename: filename,
      __dirname: ownFolder,
    },
    banner: { js: `const require = (await import('node:module')).createRequire(${url});` },
    sourcemap: 'inline',
    logLevel: 'silent',
    plugins: [packagesInPlace],
  }).catch((failure: BuildFailure) => {
    const [first] = failure.errors ?? []
    if (!first) throw failure
    const { text, location: at } = first
    const place = at ? `${join(dirname(entry), at.file)}:${at.line}:${at.column + 1}` : file
    throw new AreError('invalid', `${place}: ${text}`)
  })
  return pathToFileURL(outfile).href
}

/** Packages are loaded from where they are installed, so that native add-ons find their files. */
const packagesInPlace: Plugin = {
  name: 'packages-in-place',
  setup(bundler) {
    // It holds only types, and need not be installed.
    bundler.onResolve({ filter: /^are-agents\/service$/ }, () => ({
      path: '-',
      namespace: 'types',
    }))
    bundler.onLoad({ filter: /^/, namespace: 'types' }, () => ({ contents: '' }))
    bundler.onResolve({ filter: /^[^.#]/ }, async ({ path, kind, resolveDir, pluginData }) => {
      if (pluginData || kind === 'entry-point' || isBuiltin(path)) return undefined
      const found = await bundler.resolve(path, { kind, resolveDir, pluginData: 'inner' })
      if (found.errors.length > 0) {
        const text = `Cannot find "${path}". Install it with npm in the service's folder.`
        return { errors: [{ text }] }
      }
      if (!/\.([cm]?js|node)$/.test(found.path)) return undefined
      const target = kind === 'require-call' ? found.path : pathToFileURL(found.path).href
      return { path: target, external: true }
    })
  },
}
