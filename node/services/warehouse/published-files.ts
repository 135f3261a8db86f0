import { once } from 'node:events'
import { createRequire } from 'node:module'
import { posix } from 'node:path'
import { Worker } from 'node:worker_threads'
import { AreError, messageOf } from '../../errors.ts'
import { warehouseLimits } from './limits.ts'
import { type Manifest, oneLine, stringsIn } from './manifest.ts'

/**
 * npm-packlist throws on a bad pattern from a callback, where nothing can catch it. In a thread of
 * its own, that costs one package and not the peer.
 */
const listing = `
  const { parentPort, workerData } = require('node:worker_threads')
  require(workerData.library)(workerData.tree).then(files => parentPort.postMessage(files))
`

/** The files that `npm pack` would take from a source folder, but for bundled dependencies. */
export async function publishedFiles(
  folder: string,
  manifest: Manifest,
  signal?: AbortSignal,
): Promise<string[]> {
  const worker = new Worker(listing, {
    eval: true,
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: warehouseLimits.listingHeapMiB },
    workerData: {
      library: createRequire(import.meta.url).resolve('npm-packlist'),
      // It asks for a tree of npm's Arborist, and reads only this much of it.
      tree: { path: folder, package: packingFieldsOf(manifest), isProjectRoot: true },
    },
  })
  const timeout = AbortSignal.timeout(warehouseLimits.listingMs)
  try {
    const stop = AbortSignal.any(signal ? [signal, timeout] : [timeout])
    const [files] = await once(worker, 'message', { signal: stop })
    return files as string[]
  } catch (error) {
    signal?.throwIfAborted()
    const cause = timeout.aborted ? 'it takes too long' : oneLine(messageOf(error))
    throw new AreError(
      'invalid',
      `Its files cannot be listed (${cause}). Check its permissions, its .npmignore or .gitignore, and "files" in its package.json.`,
    )
  } finally {
    // The first error has been reported, and an unheard second one would end the process.
    await worker.on('error', () => {}).terminate()
  }
}

function packingFieldsOf({ files, main, browser, bin }: Manifest): Manifest {
  return {
    files: files ? stringsIn(files) : undefined,
    main: pathsIn(main)[0],
    browser: pathsIn(browser)[0],
    bin: pathsIn(typeof bin === 'object' ? Object.values(bin ?? {}) : bin),
  }
}

function pathsIn(value: unknown): string[] {
  return stringsIn(value).map(path => posix.normalize(path))
}
