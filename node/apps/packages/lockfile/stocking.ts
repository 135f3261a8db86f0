import { dirname } from 'node:path'
import pLimit from 'p-limit'
import type { PackageVersion } from '../../../../agents/apps/packages/sdk/warehouse.ts'
import { AreError, messageOf } from '../../../errors.ts'
import { addOriginal, type FindingParts } from '../originals/finding.ts'
import { Project, type ProjectOptions } from '../originals/project.ts'
import { holdingsOf, lackOf, type Peers } from '../upstream/from-peers.ts'
import { type AddOptions, type AddReport, isDiskFault } from '../warehouse/adding.ts'
import { idOf } from '../warehouse/component.ts'
import { installable } from '../warehouse/installable.ts'
import type { Skipped } from '../warehouse/skipped.ts'
import { lockfileLimits } from './limits.ts'
import type { LockedVersions } from './locked-versions.ts'
import { type Locked, readLockfile } from './lockfile.ts'

export interface Missing extends PackageVersion, Pick<Locked, 'optional' | 'neededBy'> {
  reason: string
}

export interface CheckReport {
  /** How many of the lockfile's tarballs the reachable peers have. */
  held: number
  missing: Missing[]
  skipped: Skipped[]
}

export interface StockReport extends AddReport {
  missing: Missing[]
}

type Watching = Pick<AddOptions, 'signal' | 'onProgress'>

/** What the network lacks of a lockfile. Neither a client's cache nor a registry counts. */
export async function check(peers: Peers, file: string, watching: Watching): Promise<CheckReport> {
  const { packages, skipped } = await readLockfile(file)
  const missing = await missingAfter(packages, watching, async locked => {
    const view = await peers.exchange.versions(locked.name)
    const holdings = await holdingsOf(peers, installable(view), locked)
    if (holdings.length === 0) throw new AreError('not-found', lackOf(view, locked))
  })
  return { held: packages.length - missing.length, missing, skipped }
}

/** Adds to this peer the very tarballs that a lockfile names. */
export async function stock(
  parts: FindingParts & { lockedVersions: LockedVersions },
  file: string,
  options: AddOptions & ProjectOptions,
): Promise<StockReport> {
  const { packages, skipped, format } = await readLockfile(file)
  parts.lockedVersions.note(packages)
  const project = await Project.open(dirname(file), format, options)
  return { ...(await stockEach(parts, packages, project, options)), skipped }
}

export async function stockEach(
  parts: FindingParts,
  packages: Locked[],
  project: Project,
  options: AddOptions,
): Promise<Omit<StockReport, 'skipped'>> {
  const counts = { added: 0, unchanged: 0 }
  const missing = await missingAfter(packages, options, async locked => {
    const { outcome } = await addOriginal(parts, { ...locked, isRecorded: true }, project, options)
    counts[outcome]++
  })
  return { ...counts, missing }
}

/** A package whose work fails is missing, and the rest go on. A bad disk stops them all. */
async function missingAfter(
  packages: Locked[],
  { signal, onProgress }: Watching,
  work: (locked: Locked) => Promise<void>,
): Promise<Missing[]> {
  let done = 0
  let diskFault: AreError | undefined
  const missing = await pLimit(lockfileLimits.atOnce).map(packages, async locked => {
    if (signal?.aborted || diskFault) return []
    const { name, version, optional, neededBy } = locked
    try {
      await work(locked)
      return []
    } catch (error) {
      if (isDiskFault(error) || (error instanceof AreError && error.code === 'disk'))
        diskFault ??= cannotStore(locked, error)
      return [{ name, version, optional, neededBy, reason: messageOf(error) }]
    } finally {
      onProgress?.({ done: ++done, total: packages.length, path: idOf(locked) })
    }
  })
  signal?.throwIfAborted()
  if (diskFault) throw diskFault
  return missing.flat()
}

function cannotStore(locked: Locked, error: unknown): AreError {
  const message = `${idOf(locked)} cannot be stored (${messageOf(error)}). Free some space, and run the command again.`
  return new AreError('disk', message)
}
