import { existsSync } from 'node:fs'
import { rename, writeFile } from 'node:fs/promises'
import { ownerSigner, type PublicKey } from '../../crypto/keys.ts'
import { AreError, hasCode, messageOf } from '../errors.ts'
import { ownMemberIn } from '../network/membership/roster.ts'
import { systemClock } from '../platform/clock.ts'
import { keyFileText, readKeyFile } from './key-file.ts'
import { readKeys } from './keys.ts'
import type { Home } from './layout.ts'
import { openStore } from './open-store.ts'
import { writePrivateFile } from './private-file.ts'
import { settingsIn } from './settings.ts'

export async function exportOwner(home: Home, file: string): Promise<void> {
  const seed = await readKeyFile(home.ownerKey, 'The first `are up` makes it.')
  await writeFile(file, keyFileText(seed), { flag: 'wx', mode: 0o600, flush: true }).catch(
    error => {
      throw hasCode(error, 'EEXIST')
        ? new AreError('conflict', `${file} exists already. Name a new file.`)
        : new AreError(
            'invalid',
            `${file} cannot be written (${messageOf(error)}). Name another file.`,
          )
    },
  )
}

/**
 * For a home whose peer has never come up, though a start or a join that failed may have left keys.
 * It also puts back an owner's key that is missing or damaged.
 */
export async function seedOwner(home: Home, file: string): Promise<PublicKey> {
  const seed = await readKeyFile(file)
  const store = await openStore(home, systemClock, () => {})
  try {
    const settled = settingsIn(store).load()
    const isOwn = ownMemberIn(store)?.owner === ownerSigner(seed).publicKey
    const isRepair = isOwn && !(await readKeys(home, store).catch(() => undefined))
    if (settled && !isRepair) {
      throw new AreError(
        'conflict',
        `The peer ${settled.name} has its owner already, and is not running. To let it act for this one too, start it with \`are up\` and import again. For a peer that belongs to this owner, use a new --home.`,
      )
    }
    // It may be the only copy of a key that someone has put there.
    if (existsSync(home.ownerKey)) await rename(home.ownerKey, `${home.ownerKey}.${Date.now()}`)
    await writePrivateFile(home.ownerKey, keyFileText(seed))
  } finally {
    await store.close()
  }
  return ownerSigner(seed).publicKey
}
