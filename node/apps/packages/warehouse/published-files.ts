import { posix } from 'node:path'
import { AreError, messageOf } from '../../../errors.ts'
import { LazyThread } from '../../../platform/threads/lazy-thread.ts'
import { isTimeout } from '../../../platform/threads/thread.ts'
import { warehouseLimits } from './limits.ts'
import { type Manifest, oneLine, stringsIn } from './manifest.ts'
import type { Listing } from './packlist-worker.ts'
import type { Workspace } from './workspaces.ts'

const thread = new LazyThread<Listing>({
  entry: 'packlist-worker',
  idleMs: warehouseLimits.listerIdleMs,
  resourceLimits: { maxOldGenerationSizeMb: warehouseLimits.listingHeapMiB },
})

/** The files that `npm pack` would take from a source folder, but for bundled dependencies. */
export async function publishedFiles(
  folder: string,
  manifest: Manifest,
  workspace: Workspace | undefined,
  signal?: AbortSignal,
): Promise<string[]> {
  try {
    // It asks for a tree of npm's Arborist, and reads only this much of it.
    const tree = { path: folder, package: packingFieldsOf(manifest), isProjectRoot: true }
    const request = { tree, options: workspaceOptions(folder, workspace) }
    return await thread.call(request, { signal, timeoutMs: warehouseLimits.listingMs })
  } catch (error) {
    signal?.throwIfAborted()
    const cause = isTimeout(error) ? 'it takes too long' : oneLine(messageOf(error))
    throw new AreError(
      'invalid',
      `Its files cannot be listed (${cause}). Check its permissions, its .npmignore or .gitignore, and "files" in its package.json.`,
    )
  }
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
