// What `are info` tells of a package.

import { AreError } from '../../../errors.ts'
import { groupBy } from '../../../group-by.ts'
import type { Keeping } from './component.ts'
import { type Dependency, dependenciesOf } from './dependencies.ts'
import type { Exchange, Wanted } from './exchange.ts'
import { describe } from './manifest.ts'
import {
  type Copy,
  chooseVersion,
  type Hidden,
  type NetworkVersion,
  type NetworkView,
} from './network-view.ts'

export interface VersionRow {
  version: string
  filesHash: string
  integrity: string
  original: boolean
  sizeBytes: number
  addedBy: string
  addedAt: string
  peers: string[]
  /** By peer, why it holds the package. */
  keeping: Record<string, Keeping>
  /** Another row has the same version and other files. */
  conflict: boolean
  deprecated?: string | undefined
}

export interface Profile extends Partial<ReturnType<typeof describe>> {
  name: string
  standing: NetworkView['standing']
  /** The one that the details and the README are of. It has none while it is in conflict. */
  version: string
  dependencies?: Dependency[]
  /** The scripts that npm would run as it installs. */
  installScripts?: string[]
  readme?: string
  /** Why there is no `readme`. */
  problem?: string
  /** Newest first. */
  versions: VersionRow[]
  tags: Record<string, string>
  hidden: { version: string; addedBy: string; peers: string[]; reason: Hidden['reason'] }[]
  withdrawn: NetworkView['withdrawn']
  notices: string[]
  absent: string[]
}

export async function profileOf(exchange: Exchange, wanted: Wanted): Promise<Profile> {
  const { name, range, from, signal } = wanted
  const view = await exchange.versions(name, { from })
  const { version, copies } = chooseVersion(view, range)
  const versions = view.versions.flatMap(held => held.copies.map(copy => rowOf(held, copy)))
  const { standing, tags, absent, withdrawn, notices } = view
  const hidden = hiddenOf(view)
  const profile = { name, standing, version, versions, tags, hidden, absent, withdrawn, notices }
  if (copies.length > 1) {
    const problem = `Peers hold different files as ${name}@${version}. See one side with --from PEER.`
    return { ...profile, problem }
  }
  const [{ manifest }] = copies
  const scripts = Object(manifest.scripts)
  return {
    ...describe(manifest),
    ...profile,
    dependencies: dependenciesOf(manifest),
    installScripts: ['preinstall', 'install', 'postinstall'].filter(script => scripts[script]),
    ...(await readmeOf(exchange, copies[0], signal)),
  }
}

/** From the tarball, since nothing else about a README is signed. */
async function readmeOf(
  exchange: Exchange,
  { holdings }: Copy,
  signal?: AbortSignal,
): Promise<Pick<Profile, 'readme' | 'problem'>> {
  try {
    return await exchange.lend(
      holdings,
      async ({ contents }) => ({ readme: contents.readme }),
      signal,
    )
  } catch (error) {
    if (error instanceof AreError) return { problem: error.message }
    throw error
  }
}

function rowOf({ version, copies, deprecated }: NetworkVersion, copy: Copy): VersionRow {
  const { filesHash, integrity, original, sizeBytes, addedBy, holders, holdings } = copy
  // Of a peer's several tarballs, the best one speaks for it.
  const keepings = holdings.toReversed().map(({ holder, keeping }) => [holder.name, keeping])
  return {
    ...{ version, filesHash, integrity, original, sizeBytes, addedBy },
    addedAt: new Date(copy.addedAt).toISOString(),
    peers: holders,
    keeping: Object.fromEntries(keepings),
    conflict: copies.length > 1,
    deprecated,
  }
}

function hiddenOf({ hidden }: NetworkView): Profile['hidden'] {
  const groups = groupBy(
    hidden,
    ({ version, addedBy, reason }) => `${version} ${addedBy} ${reason}`,
  )
  return [...groups.values()].flatMap(group => {
    const peers = [...new Set(group.map(({ holder }) => holder.name))]
    return group
      .slice(0, 1)
      .map(({ version, addedBy, reason }) => ({ version, addedBy, peers, reason }))
  })
}
