// Checks of a copy of a home that no peer runs in: a backup on its way into an archive, or out.
import { existsSync } from 'node:fs'
import { basename, join, sep } from 'node:path'
import { extract } from 'tar'
import { unpackTrusted } from '../../crypto/packing.ts'
import { AreError, hasCode, messageOf } from '../errors.ts'
import { systemClock } from '../platform/clock.ts'
import { Damage } from '../platform/store/damage.ts'
import { everyKey } from '../platform/store/disk.ts'
import type { Store } from '../platform/store/store.ts'
import { KeyFault, readKeys } from './keys.ts'
import type { Home } from './layout.ts'
import { openStore } from './open-store.ts'
import { settingsIn } from './settings.ts'

/** Comes last in the archive, so one that is cut short lacks it. */
export const label = 'are-backup.json'

export const partsOf = (home: Home): string[] => [home.peerKey, home.ownerKey, home.store]

/** An application, as a backup sees it. */
export interface KeepsFiles {
  backedUp?: string[]
  checkFiles?(homeFolder: string, store: Store): AsyncIterable<string>
}

export interface Checked {
  name: string | undefined
  records: number
  /** What is wrong with the applications' files. A peer can run without those. */
  damagedFiles: string[]
}

/** Throws `Damage` or `KeyFault` if no peer could run in the copy. */
export async function checkCopy(copy: Home, apps: readonly KeepsFiles[]): Promise<Checked> {
  const store = await openStore(copy, systemClock, () => {})
  try {
    await readKeys(copy, store)
    let records = 0
    for await (const [key, bytes] of store.scan(everyKey)) {
      records++
      try {
        unpackTrusted(bytes)
      } catch {
        throw new Damage(copy.store, `the record ${JSON.stringify(key)} cannot be read`)
      }
    }
    const damagedFiles: string[] = []
    for (const app of apps)
      for await (const finding of app.checkFiles?.(copy.folder, store) ?? [])
        damagedFiles.push(finding)
    return { name: settingsIn(store).load()?.name, records, damagedFiles }
  } finally {
    await store.close()
  }
}

export async function unpackChecked(
  file: string,
  copy: Home,
  apps: readonly KeepsFiles[],
): Promise<Checked> {
  const refusal = (fault: string): AreError =>
    new AreError(
      'invalid',
      `${file} is not a whole backup (${fault.replaceAll(copy.folder + sep, '')}). Name another file that \`are backup\` wrote.`,
    )
  try {
    // The asynchronous form goes on writing after it has failed, into a folder that is being removed.
    extract({ file, cwd: copy.folder, strict: true, preserveOwner: false, sync: true })
  } catch (error) {
    if (!hasCode(error, 'ENOSPC')) throw refusal(messageOf(error))
    throw new AreError('disk', `${copy.folder} has no room to unpack ${file}. Free some space.`)
  }
  const missing = [...partsOf(copy), join(copy.folder, label)].find(part => !existsSync(part))
  if (missing) throw refusal(`it lacks ${basename(missing)}`)
  return checkCopy(copy, apps).catch(error => {
    if (error instanceof Damage) throw refusal(`its store is damaged: ${error.finding}`)
    if (error instanceof KeyFault) throw refusal(error.finding)
    if (error instanceof AreError) error.message = error.message.replace(copy.folder, () => file)
    throw error
  })
}

export function requireSoundFiles({ damagedFiles }: Checked, subject: string, step: string): void {
  if (damagedFiles.length === 0) return
  const shown = damagedFiles.slice(0, 10)
  if (damagedFiles.length > shown.length) shown.push(`And ${damagedFiles.length - 10} more.`)
  const list = shown.map(finding => `  ${finding}\n`).join('')
  throw new AreError('disk', `${subject} holds damaged files:\n${list}${step}`)
}
