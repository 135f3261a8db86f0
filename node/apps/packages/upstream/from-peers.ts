// Finds among the peers the tarball that a client or a lockfile asks for.

import { groupBy } from '../../../group-by.ts'
import { idOf } from '../warehouse/component.ts'
import type { Exchange, NetworkView } from '../warehouse/exchange.ts'
import type { Holding } from '../warehouse/holdings.ts'
import { type Installer, installable, usualTarball } from '../warehouse/installable.ts'
import { notFound, soleCopy } from '../warehouse/network-view.ts'
import type { Warehouse } from '../warehouse/warehouse.ts'
import { fits, hashesIn, isSha512, type WantedTarball } from './integrity.ts'

export interface Peers {
  exchange: Exchange
  warehouse: Warehouse
}

/** Who has it, best first. Without an integrity to settle a conflict, that throws. */
export async function holdingsOf(
  { exchange, warehouse }: Peers,
  view: NetworkView,
  { version, integrity }: WantedTarball,
  installer?: Installer,
): Promise<Holding[]> {
  const held = view.versions.find(it => it.version === version)
  const hashes = hashesIn(integrity)
  if (!integrity || hashes.length === 0) {
    const copy = held && soleCopy(held)
    if (!copy || !installer) return copy?.holdings ?? []
    const usual = usualTarball(copy, installer)
    return copy.holdings.filter(holding => holding.integrity === usual.integrity)
  }
  const holdings = [
    ...(held?.copies.flatMap(copy => copy.holdings) ?? []),
    ...view.hidden.filter(it => it.version === version && it.reason === 'replaced'),
  ]
  if (hashes.some(isSha512)) return holdings.filter(it => hashes.includes(it.integrity))
  // Any other hash can only be checked on the bytes.
  for (const alike of groupBy(holdings, holding => holding.integrity).values()) {
    if (await fits(warehouse.tarballPath(await exchange.keep(alike)), integrity)) return alike
  }
  return []
}

/** Why the peers cannot give it. `view` includes what is only searchable. */
export function lackOf(view: NetworkView, wanted: WantedTarball): string {
  const isIt = ({ version }: { version: string }): boolean => version === wanted.version
  const held = installable(view).versions.find(isIt)
  const absent = view.absent.length > 0 ? ` Not reachable: ${view.absent.join(', ')}.` : ''
  const id = idOf(wanted)
  if (view.versions.length + view.hidden.length + view.withdrawn.length === 0)
    return `No peer has ${id}.${absent}`
  if (!held && view.versions.some(isIt)) return searchOnlyNotice(id) + absent
  if (!held) return notFound(installable(view), wanted.version).message
  if (held.copies.every(copy => copy.holdings.length === 0))
    return `No connected peer holds ${id}.${absent}`
  return held.copies.some(copy => copy.original)
    ? `Peers have ${id}, but as another tarball than the lockfile names.${absent}`
    : `Peers have ${id} only as a repacked folder, which fails the lockfile's integrity.${absent}`
}

export function searchOnlyNotice(what: string): string {
  return `Peers have ${what} only as an installed folder, which may have been patched or built. Add its original, or vouch for the folder with \`are add --as-is\`.`
}
