// Keeps this peer's tarballs in step with the catalogue.
import { type Component, idOf } from '../warehouse/component.ts'
import { replaces } from '../warehouse/receipt.ts'
import { isRetracted } from './entry.ts'
import type { CatalogueParts } from './parts.ts'
import { lossNotice } from './view.ts'

/** A withdrawn tarball is deleted, also if it arrives later, and a published one is no cache. */
export function followCatalogue(parts: CatalogueParts): void {
  const { host, catalogue, warehouse, exchange } = parts
  const viewer = { self: host.members.self.key, nameOf: host.nameOf }
  const told = new Set<string>()

  function follow(name: string): void {
    const entry = catalogue.entry(name)
    for (const held of warehouse.versions(name)) followVersion(held)
    if (entry.retracted.length > 0)
      host.tasks.detach(() => exchange.discardDownloads(entry.retracted.map(it => it.receipt)))
    for (const release of entry.releases.values()) {
      const notice = lossNotice(release, viewer)
      if (!notice || told.has(notice)) continue
      told.add(notice)
      host.log.warn({ package: idOf(release.winner.receipt) }, notice)
    }
  }

  function followVersion(changed: Pick<Component, 'name' | 'version'>): void {
    const entry = catalogue.entry(changed.name)
    if (entry.standing === undefined) return
    const winner = entry.releases.get(changed.version)?.winner.receipt
    for (const held of warehouse.tarballs(changed)) {
      const receipt = warehouse.receiptOf(held)
      const team = held.integrity === winner?.integrity
      const isReplaced = winner !== undefined && replaces(winner, receipt)
      const added = team ? held.added || winner.adder === viewer.self : held.added && !isReplaced
      if (isRetracted(receipt, entry)) warehouse.drop(held)
      else if (team !== Boolean(held.team) || added !== held.added)
        warehouse.keepAs(held, { team, added })
    }
  }

  for (const name of catalogue.names()) follow(name)
  catalogue.onChange(name => name !== undefined && follow(name))
  warehouse.onChange(changed => host.tasks.run(() => followVersion(changed)))
}
