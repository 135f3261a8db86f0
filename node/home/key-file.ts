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
  const seed = await seedOrFault(path)
  if (typeof seed === 'string') throw new AreError('invalid', `${path} ${seed}. ${nextStep}`)
  return seed
}

/** The fault is in words that go on from the file's name. */
export async function seedOrFault(path: string): Promise<Uint8Array | string> {
  try {
    const stats = await stat(path)
    const text = stats.isFile() && stats.size < KiB ? (await readFile(path, 'utf8')).trim() : ''
    return /^[\w-]{43}$/.test(text) ? Buffer.from(text, 'base64url') : 'does not hold a key'
  } catch (error) {
    return hasCode(error, 'ENOENT') ? 'is missing' : `cannot be read (${messageOf(error)})`
  }
}
