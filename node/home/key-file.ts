// A key file holds an Ed25519 seed in base64url.
import { existsSync } from 'node:fs'
import { chmod, readFile, stat } from 'node:fs/promises'
import { newSeed } from '../../crypto/keys.ts'
import { AreError, hasCode, messageOf } from '../errors.ts'
import { KiB } from '../limits.ts'
import { writePrivateFile } from './private-file.ts'

export function keyFileText(seed: Uint8Array): string {
  return `${Buffer.from(seed).toString('base64url')}\n`
}

export async function readKeyFile(
  path: string,
  nextStep = 'Name a file that `are owner export` wrote, saved as UTF-8.',
): Promise<Uint8Array> {
  let fault = 'does not hold a key'
  try {
    const stats = await stat(path)
    const text = stats.isFile() && stats.size < KiB ? (await readFile(path, 'utf8')).trim() : ''
    if (/^[\w-]{43}$/.test(text)) return Buffer.from(text, 'base64url')
  } catch (error) {
    fault = hasCode(error, 'ENOENT') ? 'is missing' : `cannot be read (${messageOf(error)})`
  }
  throw new AreError('invalid', `${path} ${fault}. ${nextStep}`)
}

/** Only a peer's first start may make a key. */
export async function loadSeed(path: string, mayCreate: boolean): Promise<Uint8Array> {
  if (mayCreate && !existsSync(path)) await writePrivateFile(path, keyFileText(newSeed()))
  const nextStep =
    'The peer is nobody without it. Put it back from a backup, or start a new peer with another --home.'
  const seed = await readKeyFile(path, nextStep)
  await chmod(path, 0o600)
  return seed
}
