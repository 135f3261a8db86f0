import { grants } from '../../../../agents/formats/levels.ts'
import type { Level } from '../../../../agents/formats/message.ts'
import type { Component, Warehouse } from '../warehouse/warehouse.ts'
import type { Catalogue } from './catalogue.ts'

/** The ways to find a package in a warehouse. */
export type VisibleWarehouse = Pick<
  Warehouse,
  'count' | 'list' | 'versions' | 'tarballs' | 'tarball' | 'search'
>

export type WarehouseFor = (level: Level) => VisibleWarehouse

/** Whatever answers another's agent or peer finds packages through this, and so leaks none. */
export function visibleWarehouse(warehouse: Warehouse, catalogue: Catalogue): WarehouseFor {
  // A guest learns of no reservation, so they are applied for it.
  const isShown = (held: Pick<Component, 'name' | 'version' | 'filesHash' | 'addedBy'>): boolean =>
    catalogue.maySee('guest', held.name) && catalogue.offers(held)
  const forGuests: VisibleWarehouse = {
    count: () => forGuests.list().length,
    list: () => warehouse.list().filter(isShown),
    versions: name => warehouse.versions(name).filter(isShown),
    tarballs: held => warehouse.tarballs(held).filter(isShown),
    tarball: wanted => forGuests.tarballs(wanted).find(it => it.integrity === wanted.integrity),
    search: (words, limit, options) => warehouse.search(words, limit, { ...options, isShown }),
  }
  return level => (grants(level, 'member') ? warehouse : forGuests)
}
