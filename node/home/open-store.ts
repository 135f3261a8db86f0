import { mkdir } from 'node:fs/promises'
import { AreError } from '../errors.ts'
import type { Clock } from '../platform/clock.ts'
import { openLevelDisk } from '../platform/store/level-disk.ts'
import { Store } from '../platform/store/store.ts'
import { Table } from '../platform/store/table.ts'
import { readContact } from './contact.ts'
import { type Home, hasHeldPeer, unfitHome } from './layout.ts'
import { migrate } from './migrations.ts'

/**
 * Raise this in each release that stores something which the one before would misread or drop.
 * Records of every older format must still be read: test/releases holds homes that show it.
 */
export const storeFormat = 3

export class HomeInUse extends AreError {}

/** Takes the home's lock, so nothing else in the home may be written before this has resolved. */
export async function openStore(
  home: Home,
  clock: Clock,
  onFailure: (error: AreError) => void,
): Promise<Store> {
  await mkdir(home.folder, { recursive: true, mode: 0o700 }).catch(error => {
    throw unfitHome(home, error)
  })
  const mayCreate = !hasHeldPeer(home)
  const disk = await openLevelDisk(home.store, { mayCreate }).catch(async error => {
    const contact =
      error instanceof AreError && error.code === 'conflict' && (await readContact(home))
    if (!contact) throw error
    const message = `The peer ${contact.name} is already running in ${home.folder} (pid ${contact.pid}). Stop it with \`are down\`, or start a second peer with another --home.`
    throw new HomeInUse('conflict', message)
  })
  const store = new Store(disk, clock, onFailure)
  try {
    const formats = new Table<number>(store, 'format')
    const format = formats.get('store') ?? 0
    if (format > storeFormat) {
      const message = `The store in ${home.folder} has format ${format}, and this release of ARE reads up to ${storeFormat}. Upgrade ARE. Nothing was changed.`
      throw new AreError('conflict', message)
    }
    if (format < storeFormat) formats.put('store', storeFormat)
    await migrate(store, home)
    return store
  } catch (error) {
    await store.close()
    throw error
  }
}
