import { open } from 'node:fs/promises'
import { Level } from 'level'
import { AreError, hasCode, messageOf } from '../../errors.ts'
import { KiB } from '../../limits.ts'
import type { Changes, Disk } from './disk.ts'

/** Each step of a scan waits for another thread, which is slow on a busy machine. */
const scanStepBytes = 256 * KiB

/** Fails with the code `conflict` while another process has the folder open. */
export async function openLevelDisk(folder: string): Promise<Disk> {
  const db = new Level<string, Uint8Array>(folder, { valueEncoding: 'view' })
  try {
    await db.open()
  } catch (error) {
    const cause = (error as Error).cause ?? error
    if (hasCode(cause, 'LEVEL_LOCKED')) {
      throw new AreError('conflict', `Another process is using the store in ${folder}.`)
    }
    throw new AreError(
      'disk',
      `The store in ${folder} cannot be opened: ${messageOf(cause)}. Check the disk's free space and the folder's permissions.`,
    )
  }
  // On macOS LevelDB's fsync leaves the data in the drive's cache. Node's empties that whole cache.
  const drive = process.platform === 'darwin' ? await open(folder) : undefined
  return {
    get: key => db.getSync(key),
    async write(changes: Changes): Promise<void> {
      const batch = db.batch()
      for (const [key, value] of changes) {
        if (value === undefined) batch.del(key)
        else batch.put(key, value)
      }
      await batch.write({ sync: true })
      await drive?.sync()
    },
    scan: range => db.iterator({ ...range, highWaterMarkBytes: scanStepBytes }),
    close: () => db.close().finally(() => drive?.close()),
  }
}
