import { chmod, readFile } from 'node:fs/promises'
import { newSeed } from '../../crypto/keys.ts'
import { AreError, hasCode } from '../errors.ts'
import { writePrivateFile } from './private-file.ts'

/** A key file holds an Ed25519 seed in base64url. Only a peer's first start may make one. */
export async function loadSeed(path: string, mayCreate: boolean): Promise<Uint8Array> {
  const text = await readFile(path, 'utf8').catch(error => {
    if (!hasCode(error, 'ENOENT')) throw error
  })
  if (text === undefined && mayCreate) {
    const seed = newSeed()
    await writePrivateFile(path, `${Buffer.from(seed).toString('base64url')}\n`)
    return seed
  }
  if (text === undefined || !/^[\w-]{43}$/.test(text.trim())) {
    const fault = text === undefined ? 'is missing' : 'does not hold a key'
    const message = `${path} ${fault}, and the peer is nobody without it. Put it back from a backup, or start a new peer with another --home.`
    throw new AreError('disk', message)
  }
  await chmod(path, 0o600)
  return Buffer.from(text.trim(), 'base64url')
}
