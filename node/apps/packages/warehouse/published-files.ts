import { once } from 'node:events'
import { createRequire } from 'node:module'
import { posix } from 'node:path'
import { Worker } from 'node:worker_threads'
import { AreError, messageOf } from '../../../errors.ts'
import { warehouseLimits } from './limits.ts'
import { type Manifest, oneLine, stringsIn } from './manifest.ts'
import type { Workspace } from './workspaces.ts'

/**
 * npm-packlist throws on a bad pattern from a callback, where nothing can catch it. In a thread of
 * its own, that costs one package and not the peer.
 */
const listing = `
  const { parentPort, workerData } = require('node:worker_threads')
  const packlist = require(workerData)
  parentPort.on('message', ({ tree, options }) => {
    packlist(tree, options).then(files => parentPort.postMessage(files))
  })
`

/** A thread takes far longer to start than to list a folder, so it waits a while for the next. */
let resting: { worker: Worker; timer: NodeJS.Timeout } | undefined

/** The files that `npm pack` would take from a source folder, but for bundled dependencies. */
export async function publishedFiles(
  folder: string,
  manifest: Manifest,
  workspace: Workspace | undefined,
  signal?: AbortSignal,
): Promise<string[]> {
  const worker = takeWorker()
  const timeout = AbortSignal.timeout(warehouseLimits.listingMs)
  try {
    // It asks for a tree of npm's Arborist, and reads only this much of it.
    const tree = { path: folder, package: packingFieldsOf(manifest), isProjectRoot: true }
    worker.postMessage({ tree, options: workspaceOptions(folder, workspace) })
    const stop = AbortSignal.any(signal ? [signal, timeout] : [timeout])
    const [files] = await once(worker, 'message', { signal: stop })
    rest(worker)
    return files as string[]
  } catch (error) {
    await worker.terminate()
    signal?.throwIfAborted()
    const cause = timeout.aborted ? 'it takes too long' : oneLine(messageOf(error))
    throw new AreError(
      'invalid',
      `Its files cannot be listed (${cause}). Check its permissions, its .npmignore or .gitignore, and "files" in its package.json.`,
    )
  }
}

function takeWorker(): Worker {
  const worker = resting?.worker ?? startWorker()
  clearTimeout(resting?.timer)
  resting = undefined
  worker.ref()
  return worker
}

function startWorker(): Worker {
  const worker = new Worker(listing, {
    eval: true,
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: warehouseLimits.listingHeapMiB },
    workerData: createRequire(import.meta.url).resolve('npm-packlist'),
  })
  // The first error is reported, and an unheard second one would end the process.
  return worker.on('error', () => {})
}

function rest(worker: Worker): void {
  dismiss()
  worker.unref()
  resting = { worker, timer: setTimeout(dismiss, warehouseLimits.listerRestMs).unref() }
}

function dismiss(): void {
  clearTimeout(resting?.timer)
  void resting?.worker.terminate()
  resting = undefined
}

/** A root leaves its members out, and a member follows the ignore files above it. */
function workspaceOptions(folder: string, workspace: Workspace | undefined): object {
  if (!workspace) return {}
  const { root, members, isNpms } = workspace
  if (folder === root) return { prefix: root, workspaces: [...members] }
  return isNpms ? { prefix: root, workspaces: [folder] } : {}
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
