import type { PackageVersion } from '../../../../agents/apps/packages/sdk/warehouse.ts'
import { AreError, hasCode, messageOf } from '../../../errors.ts'
import type { ProjectRecords } from '../originals/records.ts'
import type { Environment } from '../upstream/npm-settings.ts'
import type { Component } from './component.ts'
import type { Discovery, Source } from './discover.ts'
import { warehouseLimits } from './limits.ts'
import { reasonOf, type Skipped } from './skipped.ts'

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
  /** Installers may get the installed folders whose originals are not found. */
  asIs?: boolean | undefined
  /** The user's, from which clients take their caches and registries. By default, the peer's. */
  env?: Environment | undefined
  /** Resolves once the sources before this one have been dealt with. */
  turn?: Promise<unknown>
  onProject?(records: ProjectRecords): void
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
  /** Why no installer gets it. */
  searchOnly?: string
  /** The files that were left out of its folder. */
  secrets?: string[]
  /** For a package of the team, where its copies are. */
  spread?: Spread
}

const diskFaults = ['ENOSPC', 'EDQUOT', 'EROFS']

/**
 * Takes in what was discovered. A bad package is skipped; a bad disk stops the rest. `take` must
 * await `turn` before it keeps a source's own files, so that the first of two rivals wins.
 */
export async function takeEach(
  { sources, skipped }: Discovery,
  { onProgress, onTaken, signal }: AddOptions,
  take: (source: Source, turn: Promise<unknown>) => Promise<Taken>,
): Promise<AddReport> {
  const report: AddReport = { added: 0, unchanged: 0, skipped }
  const record = async (source: Source, taking: Promise<Taken>, done: number): Promise<void> => {
    signal?.throwIfAborted()
    try {
      const taken = await taking
      report[taken.outcome]++
      onTaken?.(taken)
    } catch (error) {
      signal?.throwIfAborted()
      if (stopsAdding(error)) throw isDiskFault(error) ? cannotStore(source, error) : error
      skipped.push({ path: source.path, reason: reasonOf(error) })
    }
    onProgress?.({ done, total: sources.length, path: source.path })
  }
  const takings: Promise<unknown>[] = []
  const turns: Promise<void>[] = []
  try {
    for (const [index, source] of sources.entries()) {
      const turn = turns.at(-1) ?? Promise.resolve()
      // Only the search for an original runs ahead, since it mostly waits.
      await (source.records ? turns.at(-warehouseLimits.originalsAtOnce) : turn)
      signal?.throwIfAborted()
      const taking = take(source, turn)
      const recorded = turn.then(() => record(source, taking, index + 1))
      turns.push(recorded)
      takings.push(Promise.allSettled([taking, recorded]))
    }
    await turns.at(-1)
  } finally {
    await Promise.all(takings)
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

/** How far a team's tarball has been copied. */
export interface Spread {
  /** The machines that have it on their disks. */
  holders: string[]
  wanted: number
  /** Why others did not take it. */
  refusals: string[]
}
