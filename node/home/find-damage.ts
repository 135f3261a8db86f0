import { readFile } from 'node:fs/promises'
import { AreError } from '../errors.ts'
import { Damage } from '../platform/store/damage.ts'
import { holdsNoStore, inspect } from '../platform/store/leveldb/inspection.ts'
import { type Home, hasHeldPeer } from './layout.ts'

/** What would keep the peer of this home from starting. It takes no lock, and changes nothing. */
export async function findDamage(home: Home): Promise<AreError | undefined> {
  const look = async (): Promise<Damage | undefined> => {
    try {
      if (hasHeldPeer(home) || !holdsNoStore(home.store)) await inspect(home.store)
    } catch (error) {
      if (error instanceof Damage) return error
    }
    return undefined
  }
  // A peer that is starting or compacting replaces files, so one may be gone for a moment.
  const damage = await look()
  if (damage && damage.finding === (await look())?.finding) return damage
  const keyFault = await readFile(home.keyFault, 'utf8').catch(() => undefined)
  return keyFault ? new AreError('disk', `The last start was refused. ${keyFault}`) : undefined
}
