import { mkdir } from 'node:fs/promises'
import { AreError, messageOf } from '../errors.ts'
import type { Clock } from '../platform/clock.ts'
import { openLevelDisk } from '../platform/store/level-disk.ts'
import { Store } from '../platform/store/store.ts'
import { Table } from '../platform/store/table.ts'
import { readContact } from './contact.ts'
import type { Home } from './layout.ts'

/** Raise this, with a migration from the one before, whenever a stored record changes its meaning. */
export const storeFormat = 1

/** Takes the home's lock, so nothing else in the home may be written before this has resolved. */
export async function openStore(
  home: Home,
  clock: Clock,
  onFailure: (error: AreError) => void,
): Promise<Store> {
  await mkdir(home.store, { recursive: true, mode: 0o700 }).catch(error => {
    throw new AreError(
      'disk',
      `${home.folder} cannot be a peer's home: ${messageOf(error)}. Choose another with --home.`,
    )
  })
  const disk = await openLevelDisk(home.store).catch(async error => {
    const contact =
      error instanceof AreError && error.code === 'conflict' && (await readContact(home))
    if (!contact) throw error
    const message = `The peer ${contact.name} is already running in ${home.folder} (pid ${contact.pid}). Stop it with \`are down\`, or start a second peer with another --home.`
    throw new AreError('conflict', message)
  })
  const store = new Store(disk, clock, onFailure)
  const formats = new Table<number>(store, 'format')
  const format = formats.get('store')
  if (format === undefined) formats.put('store', storeFormat)
  else if (format > storeFormat) {
    await store.close()
    const message = `The store in ${home.folder} has format ${format}, and this release of ARE reads up to ${storeFormat}. Upgrade ARE. Nothing was changed.`
    throw new AreError('conflict', message)
  }
  return store
}
