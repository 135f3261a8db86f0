// What installers are offered of all that the network holds. Nothing here does I/O.
import { type Copy, type NetworkView, viewOf } from './network-view.ts'
import type { Receipt } from './receipt.ts'

/** How a client deals with a version that has several tarballs. */
export interface Installer {
  /** npm tells the registry which hash its lockfile has. The others only follow an address. */
  namesHash: boolean
  /** From version 11 on, pnpm holds a locked address against the one that is listed now. */
  checksLockfile: boolean
}

const filtered = new WeakMap<NetworkView, NetworkView>()

/** Less the installed folders that no one has vouched for. The same view gives the same object. */
export function installable(view: NetworkView): NetworkView {
  const known = filtered.get(view)
  if (known) return known
  const offered = view.versions.flatMap(({ copies }) => copies.flatMap(copy => copy.holdings))
  const holdings = offered.filter(holding => !holding.searchOnly)
  const { versions, tags } =
    holdings.length < offered.length
      ? viewOf(view.name, { holdings, absent: [] }, () => undefined)
      : view
  const hidden = view.hidden.filter(holding => !holding.searchOnly)
  const result = { ...view, versions, tags, hidden }
  filtered.set(view, result)
  return result
}

/**
 * The tarball at a version's usual address. Earlier releases offered repacks there, which lockfiles
 * name, so such a one stays until a project is stocked that uses the original.
 */
export function usualTarball({ receipt, holdings }: Copy, { namesHash }: Installer): Receipt {
  const isOriginalInUse = holdings.some(it => it.original && (it.isInUse || !it.listing))
  if (namesHash || isOriginalInUse) return receipt
  return holdings.find(it => !it.original && !it.asIs) ?? receipt
}

/** The tarball that a packument gives for a version. */
export function listedTarball(copy: Copy, installer: Installer): Receipt {
  const vouched = installer.checksLockfile && copy.holdings.find(holding => holding.asIs)
  return vouched || usualTarball(copy, installer)
}
