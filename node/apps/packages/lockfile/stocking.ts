import pLimit from 'p-limit'
import type { PackageVersion } from '../../../../agents/apps/packages/sdk/warehouse.ts'
import { AreError, messageOf } from '../../../errors.ts'
import type { Catalogue } from '../catalogue/catalogue.ts'
import { fromPeers, holdingsOf, lackOf, type Peers } from '../upstream/from-peers.ts'
import { fits } from '../upstream/integrity.ts'
import { addTarball, identify, withScratchFile } from '../upstream/tarball-file.ts'
import type { Upstream } from '../upstream/upstream.ts'
import { type AddProgress, type AddReport, isDiskFault, type Taken } from '../warehouse/adding.ts'
import { idOf } from '../warehouse/component.ts'
import type { Skipped } from '../warehouse/discover.ts'
import { lockfileLimits } from './limits.ts'
import { type Locked, readLockfile } from './lockfile.ts'
import { copyFromNpmCache } from './npm-cache.ts'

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

export interface Watching {
  signal: AbortSignal
  onProgress(progress: AddProgress): void
}

export interface StockOptions extends Watching {
  /** The folder that `npm config get cache` names. */
  npmCache: string | undefined
  replace: boolean
  scratch: string
}

interface Sources extends Peers {
  upstream: Upstream
  catalogue: Catalogue
  /** This peer's name. */
  here: string
}

type Outcome = Taken['outcome']

/** What the network lacks of a lockfile. Neither npm's cache nor the upstream counts. */
export async function check(peers: Peers, file: string, watching: Watching): Promise<CheckReport> {
  const { packages, skipped } = await readLockfile(file)
  const missing = await missingAfter(packages, watching, async locked => {
    const view = await peers.exchange.versions(locked.name)
    const holdings = await holdingsOf(peers, view, locked)
    if (holdings.length === 0) throw new AreError('not-found', lackOf(view, locked))
  })
  return { held: packages.length - missing.length, missing, skipped }
}

/** Adds to this peer the very tarballs that a lockfile names. */
export async function stock(
  sources: Sources,
  file: string,
  options: StockOptions,
): Promise<StockReport> {
  const { packages, skipped } = await readLockfile(file)
  const counts = { added: 0, unchanged: 0 }
  const missing = await missingAfter(packages, options, async locked => {
    const outcome = await stockOne(sources, locked, options)
    counts[outcome]++
  })
  return { ...counts, missing, skipped }
}

/** Tries the nearest source first: this peer, npm's cache, the other peers, the upstream. */
async function stockOne(sources: Sources, locked: Locked, options: StockOptions): Promise<Outcome> {
  if (await isStocked(sources, locked)) return 'unchanged'
  const { warehouse, exchange, upstream, here } = sources
  const { npmCache, replace, signal } = options
  if (!exchange.isAllowed(locked.name, here)) {
    // Under this peer's signature it would be offered to no one.
    if (await fromPeers(sources, locked, { added: true, signal })) return 'added'
    const reason = 'Its name is reserved for other peers. Add it on one that `are reserve` names.'
    throw new AreError('forbidden', reason)
  }
  return withScratchFile(options.scratch, async (file): Promise<Outcome> => {
    if (npmCache && (await copyFromNpmCache(npmCache, locked, file))) await identify(file, locked)
    else if (await isTakenFromPeers(sources, locked, signal)) return 'added'
    else if (!(await mayAskUpstream(sources, locked.name)))
      throw new AreError(
        'not-found',
        "Neither npm's cache nor the peers have that tarball, and the upstream is not asked for that name.",
      )
    else if (!(await upstream.download(locked, file))) {
      const reason = upstream.isSet
        ? "Neither npm's cache, the peers nor the upstream has that tarball."
        : "Neither npm's cache nor the peers have that tarball. `are config upstream URL` names a registry to ask."
      throw new AreError('not-found', reason)
    }
    return (await addTarball(warehouse, file, { replace, signal })).outcome
  })
}

async function mayAskUpstream({ catalogue }: Sources, name: string): Promise<boolean> {
  await catalogue.caughtUp()
  return catalogue.mayAskUpstream(name)
}

/** A holder that fails is no reason to pass over the upstream. */
async function isTakenFromPeers(
  sources: Sources,
  locked: Locked,
  signal: AbortSignal,
): Promise<boolean> {
  try {
    return (await fromPeers(sources, locked, { added: true, signal })) !== undefined
  } catch (error) {
    const isHoldersFault = error instanceof AreError && error.code === 'unreachable'
    if (isHoldersFault && sources.upstream.isSet) return false
    throw error
  }
}

async function isStocked({ warehouse, exchange }: Peers, locked: Locked): Promise<boolean> {
  for (const held of warehouse.tarballs(locked)) {
    if (!held.added || !exchange.offers(held)) continue
    const isSound = locked.integrity
      ? await fits(warehouse.tarballPath(held), locked.integrity)
      : await warehouse.isIntact(held)
    if (isSound) return true
  }
  return false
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
    if (signal.aborted || diskFault) return []
    const { name, version, optional, neededBy } = locked
    try {
      await work(locked)
      return []
    } catch (error) {
      if (isDiskFault(error) || (error instanceof AreError && error.code === 'disk'))
        diskFault ??= cannotStore(locked, error)
      return [{ name, version, optional, neededBy, reason: messageOf(error) }]
    } finally {
      onProgress({ done: ++done, total: packages.length, path: idOf(locked) })
    }
  })
  signal.throwIfAborted()
  if (diskFault) throw diskFault
  return missing.flat()
}

function cannotStore(locked: Locked, error: unknown): AreError {
  const message = `${idOf(locked)} cannot be stored (${messageOf(error)}). Free some space, and run the command again.`
  return new AreError('disk', message)
}
