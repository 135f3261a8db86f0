import { writeFileSync } from 'node:fs'
import { open } from 'node:fs/promises'
import { join } from 'node:path'
import { AreError, hasCode, messageOf } from '../../errors.ts'
import { storeLimits } from '../../limits.ts'
import { addChecksum, checkedRecord } from './checksums.ts'
import { Damage } from './damage.ts'
import type { Changes, Disk } from './disk.ts'
import { addMissingChecksums } from './leveldb/conversion.ts'
import { batchEnds, verdictName } from './leveldb/inspection.ts'
import { openInspected } from './leveldb/opening.ts'
import { Scrubber } from './leveldb/scrubber.ts'

/**
 * Fails with the code `conflict` while the folder is open elsewhere, and with `Damage` if it is not
 * as it was written. Once damage is found, every call throws it. Writes must not overlap,
 * and the empty key is taken.
 */
export async function openLevelDisk(folder: string, { mayCreate = true } = {}): Promise<Disk> {
  const { db, acknowledged, close } = await openInspected(folder, mayCreate)
  // On macOS LevelDB's fsync leaves the data in the drive's cache. Node's empties that whole cache.
  const drive = process.platform === 'darwin' ? await open(folder) : undefined
  let damage: Damage | undefined
  let tell = (_: Damage): void => {}
  let writing: Promise<void> | undefined
  let closing: Promise<void> | undefined

  const condemn = (found: Damage): Damage => {
    if (damage) return damage
    damage = found
    try {
      writeFileSync(join(folder, verdictName), found.finding, { flush: true })
    } catch {
      // The next start then has only its own inspection to go by.
    }
    tell(found)
    return found
  }
  const scrubber = new Scrubber(folder, () => db.getProperty('leveldb.sstables'), condemn)
  const requireSound = (): void => {
    if (!damage && !closing) scrubber.tick()
    if (damage) throw damage
  }
  const classified = (error: unknown): unknown =>
    hasCode(error, 'LEVEL_CORRUPTION') ? condemn(new Damage(folder, messageOf(error))) : error
  const checked = (key: string, stored: Buffer): Uint8Array => {
    const record = checkedRecord(key, stored)
    if (record) return record
    throw condemn(new Damage(folder, `the record ${JSON.stringify(key)} fails its checksum`))
  }

  const write = async (stored: Changes, batchEnd: Buffer): Promise<void> => {
    requireSound()
    const batch = db.batch()
    for (const [key, value] of stored) {
      if (value === undefined) batch.del(key)
      else batch.put(key, value as Buffer)
    }
    await batch
      .put('', batchEnd)
      .write({ sync: true })
      .catch(error => Promise.reject(classified(error)))
    await drive?.sync()
    acknowledged.advance(stored.size + 1)
  }

  const disk: Disk = {
    damaged: new Promise(resolve => {
      tell = resolve
      if (damage) resolve(damage)
    }),
    get(key) {
      requireSound()
      try {
        const stored = db.getSync(key)
        return stored && checked(key, stored)
      } catch (error) {
        throw classified(error)
      }
    },
    write(changes) {
      const stored: Changes = new Map()
      for (const [key, record] of changes) stored.set(key, record && addChecksum(key, record))
      writing = write(stored, batchEnds.checksummed)
      return writing
    },
    async *scan(range) {
      requireSound()
      const entries = db.iterator({ ...range, highWaterMarkBytes: storeLimits.scanStepBytes })
      try {
        for (let step = await entries.nextv(1000); step.length > 0; ) {
          requireSound()
          for (const [key, stored] of step) if (key !== '') yield [key, checked(key, stored)]
          step = await entries.nextv(1000)
        }
      } catch (error) {
        throw classified(error)
      } finally {
        await entries.close()
      }
    },
    async verify() {
      if (!damage && !closing) await scrubber.checkAll()
      if (damage) throw damage
    },
    close() {
      closing ??= Promise.allSettled([writing])
        .then(() => drive?.close())
        .finally(close)
        .finally(() => scrubber.close())
      return closing
    },
  }
  await addMissingChecksums(db, write).catch(async error => {
    const failure = classified(error)
    await disk.close()
    if (failure instanceof Damage) throw failure
    const message = `The store in ${folder} cannot be brought to this release's format: ${messageOf(error)}. Free some space and start again; nothing is lost.`
    throw new AreError('disk', message)
  })
  return disk
}
