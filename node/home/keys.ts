import { existsSync } from 'node:fs'
import { chmod, rm, writeFile } from 'node:fs/promises'
import { newSeed, type PublicKey, peerSigner } from '../../crypto/keys.ts'
import { AreError, messageOf } from '../errors.ts'
import { ownMemberIn } from '../network/membership/roster.ts'
import type { Store } from '../platform/store/store.ts'
import { keyFileText, seedOrFault } from './key-file.ts'
import type { Home } from './layout.ts'
import { writePrivateFile } from './private-file.ts'
import { settingsIn } from './settings.ts'

export interface Seeds {
  seed: Uint8Array
  ownerSeed: Uint8Array
}

export class KeyFault extends AreError {
  constructor(readonly finding: string) {
    super(
      'disk',
      `${finding}. The peer is nobody without it. Put it back from a backup, or start a new peer with another --home.`,
    )
  }
}

/** Any 32 bytes are a key, so only the store can tell that one has changed. */
export async function readKeys(home: Home, store: Store): Promise<Seeds> {
  const self = settingsIn(store).load() && ownMemberIn(store)
  const read = async (path: string, known: PublicKey | undefined): Promise<Uint8Array> => {
    const seed = await seedOrFault(path)
    if (typeof seed === 'string') throw new KeyFault(`${path} ${seed}`)
    if (known === undefined || known === peerSigner(seed).publicKey) return seed
    throw new KeyFault(`${path} is damaged or was replaced: it is not the key that this peer had`)
  }
  return {
    seed: await read(home.peerKey, self?.key),
    ownerSeed: await read(home.ownerKey, self?.owner),
  }
}

/** Only a peer's first start may make keys. */
export async function loadKeys(home: Home, store: Store): Promise<Seeds> {
  const paths = [home.peerKey, home.ownerKey]
  if (!settingsIn(store).load()) {
    for (const path of paths)
      if (!existsSync(path)) await writePrivateFile(path, keyFileText(newSeed()))
  }
  const seeds = await readKeys(home, store).catch(async error => {
    // For `are status` and `are doctor`, which may not open the store.
    await writeFile(home.keyFault, messageOf(error)).catch(() => {})
    throw error
  })
  await rm(home.keyFault, { force: true })
  for (const path of paths) await chmod(path, 0o600)
  return seeds
}
