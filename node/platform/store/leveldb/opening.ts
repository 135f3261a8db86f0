import { existsSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { ClassicLevel } from 'classic-level'
import { AreError, hasCode, messageOf } from '../../../errors.ts'
import { Damage } from '../damage.ts'
import { AcknowledgedFile } from './acknowledged.ts'
import { claimInProcess } from './claim.ts'
import { holdsNoStore, inspect, readManifest } from './inspection.ts'

export type Database = ClassicLevel<string, Buffer>

export interface Opened {
  db: Database
  acknowledged: AcknowledgedFile
  close(): Promise<void>
}

/** Opens LevelDB only on files that have passed inspection. */
export async function openInspected(folder: string, mayCreate: boolean): Promise<Opened> {
  let release: (() => void) | undefined
  let db: Database | undefined
  try {
    if (mayCreate) await mkdir(folder, { recursive: true, mode: 0o700 })
    if (!existsSync(folder)) throw new Damage(folder, 'the folder is missing')
    release = claimInProcess(folder)
    if (!release)
      throw new AreError('conflict', `This process is already using the store in ${folder}.`)
    const createIfMissing = mayCreate && holdsNoStore(folder)
    const upTo = createIfMissing ? 0 : await inspectUnlessLocked(folder)
    db = new ClassicLevel(folder, { valueEncoding: 'buffer', createIfMissing })
    await db.open()
    const openedAt = readManifest(folder).lastSequence
    const acknowledged = await AcknowledgedFile.open(folder, { openedAt, upTo })
    const close = async (): Promise<void> => {
      acknowledged.close()
      await db?.close().finally(release)
    }
    return { db, acknowledged, close }
  } catch (error) {
    await db?.close()
    release?.()
    throw explained(folder, error)
  }
}

/** The files of a store that another process is writing may look damaged. */
async function inspectUnlessLocked(folder: string): Promise<number> {
  try {
    return await inspect(folder)
  } catch (error) {
    if (!existsSync(join(folder, 'LOCK'))) throw error
    // With these options LevelDB tries the lock, and then gives up before it reads anything.
    const probe = new ClassicLevel(folder, { createIfMissing: false, errorIfExists: true })
    const refusal = await probe.open().catch(refusal => refusal)
    throw hasCode(refusal?.cause, 'LEVEL_LOCKED') ? refusal : error
  }
}

function explained(folder: string, error: unknown): AreError {
  if (error instanceof AreError) return error
  const cause = (error as Error).cause ?? error
  if (hasCode(cause, 'LEVEL_LOCKED'))
    return new AreError('conflict', `Another process is using the store in ${folder}.`)
  if (hasCode(cause, 'LEVEL_CORRUPTION')) return new Damage(folder, messageOf(cause))
  return new AreError(
    'disk',
    `The store in ${folder} cannot be opened: ${messageOf(cause)}. Check the disk's free space and the folder's permissions.`,
  )
}
