import { mkdir, writeFile } from 'node:fs/promises'
import { ownerSigner, type PublicKey } from '../../crypto/keys.ts'
import { AreError, hasCode } from '../errors.ts'
import { keyFileText, readKeyFile } from './key-file.ts'
import type { Home } from './layout.ts'
import { writePrivateFile } from './private-file.ts'

export async function exportOwner(home: Home, file: string): Promise<void> {
  const seed = await readKeyFile(home.ownerKey, 'The first `are up` makes it.')
  await writeFile(file, keyFileText(seed), { flag: 'wx', mode: 0o600, flush: true }).catch(
    error => {
      throw hasCode(error, 'EEXIST')
        ? new AreError('conflict', `${file} exists already. Name a new file.`)
        : error
    },
  )
}

/** For a home that has no owner yet. */
export async function seedOwner(home: Home, file: string): Promise<PublicKey> {
  const seed = await readKeyFile(file)
  await mkdir(home.folder, { recursive: true, mode: 0o700 })
  await writePrivateFile(home.ownerKey, keyFileText(seed))
  return ownerSigner(seed).publicKey
}
