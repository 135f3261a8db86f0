import type { Store } from '../../../platform/store/store.ts'
import { Catalog } from './catalog.ts'
import { idOf } from './component.ts'
import { Shelf } from './shelf.ts'

/** For a backup's copy of a warehouse, from which it also drops the tarballs that no record names. */
export async function* damagedTarballs(folder: string, store: Store): AsyncIterable<string> {
  const catalog = new Catalog(store)
  const tarballs = catalog.list().flatMap(component => catalog.tarballs(component))
  const integrities = tarballs.map(({ integrity }) => integrity)
  const shelf = await Shelf.open(folder, integrities)
  for (const tarball of tarballs) {
    if (await shelf.isIntact(tarball.integrity)) continue
    yield `The tarball of ${idOf(tarball)} is damaged or missing. Add it again, or \`are remove\` it.`
  }
}
