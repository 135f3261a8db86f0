// A key file holds an Ed25519 seed in base64url.
import { readFile, stat } from 'node:fs/promises'
import { AreError, hasCode, messageOf } from '../errors.ts'
import { KiB } from '../limits.ts'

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
