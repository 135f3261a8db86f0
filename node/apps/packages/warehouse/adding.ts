import type { PackageVersion } from '../../../../agents/apps/packages/sdk/warehouse.ts'
import { AreError, hasCode, messageOf } from '../../../errors.ts'
import type { Spread } from '../catalogue/copies.ts'
import type { Component } from './component.ts'
import { type Discovery, reasonOf, type Skipped, type Source } from './discover.ts'

export interface AddProgress {
  done: number
  total: number
  /** The package that has just been dealt with. */
  path: string
}

export interface AddOptions {
  /** Other files that are held under the same version give way. */
  replace?: boolean | ((held: Component) => boolean)
  /** Into the cache, as for a tarball from an upstream registry. */
  cached?: boolean
  /** The names are the team's, even if peers mirror them. */
  team?: boolean | undefined
  /** Given by `npm publish`, and by nothing else. */
  tags?: string[]
  onProgress?(progress: AddProgress): void
  onTaken?(taken: Taken): void
  signal?: AbortSignal
}

export interface AddReport {
  /** Includes replacements, originals of a repack, and damaged tarballs that were mended. */
  added: number
  unchanged: number
  skipped: Skipped[]
}

export interface Taken extends PackageVersion {
  filesHash: string
  outcome: 'added' | 'unchanged'
  /** For a package of the team, where its copies are. */
  spread?: Spread
}

const diskFaults = ['ENOSPC', 'EDQUOT', 'EROFS']

/** Takes in what was discovered, in order. A bad package is skipped; a bad disk stops the rest. */
export async function takeEach(
  { sources, skipped }: Discovery,
  { onProgress, onTaken, signal }: AddOptions,
  take: (source: Source) => Promise<Taken>,
): Promise<AddReport> {
  const report: AddReport = { added: 0, unchanged: 0, skipped }
  for (const [index, source] of sources.entries()) {
    signal?.throwIfAborted()
    try {
      const taken = await take(source)
      report[taken.outcome]++
      onTaken?.(taken)
    } catch (error) {
      signal?.throwIfAborted()
      if (stopsAdding(error)) throw isDiskFault(error) ? cannotStore(source, error) : error
      skipped.push({ path: source.path, reason: reasonOf(error) })
    }
    onProgress?.({ done: index + 1, total: sources.length, path: source.path })
  }
  return report
}

/** Whether the fault lies with this peer, and not with the package. */
export function stopsAdding(error: unknown): boolean {
  const isHalt = error instanceof AreError && ['disk', 'unreachable'].includes(error.code)
  return isHalt || isDiskFault(error)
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
