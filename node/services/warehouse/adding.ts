import { AreError, hasCode, messageOf } from '../../errors.ts'
import { discover, reasonOf, type Skipped, type Source } from './discover.ts'

export interface AddProgress {
  done: number
  total: number
  /** The package that has just been dealt with. */
  path: string
}

export interface AddOptions {
  /** Other files that are held under the same version give way. */
  replace?: boolean
  /** Into the cache, as for a tarball from an upstream registry. */
  cached?: boolean
  onProgress?(progress: AddProgress): void
  signal?: AbortSignal
}

export interface AddReport {
  /** Includes replacements, originals of a repack, and damaged tarballs that were mended. */
  added: number
  unchanged: number
  skipped: Skipped[]
}

export type Outcome = 'added' | 'unchanged'

const diskFaults = ['ENOSPC', 'EDQUOT', 'EROFS']

/** Takes in every package at some paths. A bad one is skipped; a bad disk stops the rest. */
export async function addEach(
  paths: string[],
  { onProgress, signal }: AddOptions,
  takeIn: (source: Source) => Promise<Outcome>,
): Promise<AddReport> {
  const { sources, skipped } = await discover(paths, signal)
  const report: AddReport = { added: 0, unchanged: 0, skipped }
  for (const [index, source] of sources.entries()) {
    signal?.throwIfAborted()
    try {
      report[await takeIn(source)]++
    } catch (error) {
      signal?.throwIfAborted()
      if (error instanceof AreError && ['disk', 'unreachable'].includes(error.code)) throw error
      if (isDiskFault(error)) throw cannotStore(source, error)
      skipped.push({ path: source.path, reason: reasonOf(error) })
    }
    onProgress?.({ done: index + 1, total: sources.length, path: source.path })
  }
  return report
}

export function isDiskFault(error: unknown): boolean {
  return diskFaults.some(code => hasCode(error, code))
}

function cannotStore(source: Source, error: unknown): AreError {
  return new AreError(
    'disk',
    `${source.path} cannot be stored (${messageOf(error)}). The packages before it were added. Free some space, then add the rest.`,
  )
}
