// Finds among the peers the tarball that a client or a lockfile asks for.

import { AreError } from '../../../errors.ts'
import { groupBy } from '../../../group-by.ts'
import { type Component, idOf } from '../warehouse/component.ts'
import type { Exchange, NetworkView, ObtainOptions } from '../warehouse/exchange.ts'
import type { Holding } from '../warehouse/holdings.ts'
import { notFound, soleCopy } from '../warehouse/network-view.ts'
import type { Warehouse } from '../warehouse/warehouse.ts'
import { fits, hashesIn, isSha512, type WantedTarball } from './integrity.ts'

export interface Peers {
  exchange: Exchange
  warehouse: Warehouse
}

/** Brings it here, or resolves with undefined if no reachable peer has it. */
export async function fromPeers(
  peers: Peers,
  wanted: WantedTarball,
  options: ObtainOptions = {},
): Promise<Component | undefined> {
  const { name, version } = wanted
  const { exchange } = peers
  const hashes = hashesIn(wanted.integrity)
  if (!hashes.some(isSha512)) {
    const holdings = await holdingsOf(peers, await exchange.versions(name), wanted)
    return holdings.length > 0 ? exchange.keep(holdings, options) : undefined
  }
  for (const integrity of hashes) {
    try {
      return await exchange.obtain(name, version, { ...options, integrity })
    } catch (error) {
      if (!(error instanceof AreError && error.code === 'not-found')) throw error
    }
  }
  return undefined
}

/** Who has it. Without an integrity to settle a conflict, that throws. */
export async function holdingsOf(
  { exchange, warehouse }: Peers,
  view: NetworkView,
  { version, integrity = '' }: WantedTarball,
): Promise<Holding[]> {
  const held = view.versions.find(it => it.version === version)
  const hashes = hashesIn(integrity)
  if (hashes.length === 0) return held ? soleCopy(held).holdings : []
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

/** Why the peers cannot give it. */
export function lackOf(view: NetworkView, wanted: WantedTarball): string {
  const held = view.versions.find(({ version }) => version === wanted.version)
  const absent = view.absent.length > 0 ? ` Not reachable: ${view.absent.join(', ')}.` : ''
  if (view.versions.length + view.hidden.length === 0)
    return `No peer has ${idOf(wanted)}.${absent}`
  if (!held) return notFound(view, wanted.version).message
  return held.copies.some(copy => copy.original)
    ? `Peers have ${idOf(wanted)}, but as another tarball than the lockfile names.${absent}`
    : `Peers have ${idOf(wanted)} only as a repacked folder, which fails the lockfile's integrity.${absent}`
}
