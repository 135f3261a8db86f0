import type { PublicKey } from '../../crypto/keys.ts'
import type { Members } from '../network/membership/members.ts'
import type { Change, ConfigFile } from './config-file.ts'

/**
 * A level that was set by a peer's name must not wait for a stranger who takes that name. It was
 * its owner's level, so it goes on under the owner's key while that owner has other peers.
 */
export async function dropLevelOfName(
  config: ConfigFile,
  members: Members,
  { name, owner }: { name: string; owner: PublicKey },
): Promise<void> {
  const { levels } = config.current.access
  const who = Object.keys(levels).find(entry => entry.toLowerCase() === name.toLowerCase())
  if (who === undefined) return
  const changes: Change[] = [[['access', 'levels', who], undefined]]
  // Of an owner's entries the lowest counts.
  if (members.all().some(peer => peer.owner === owner) && levels[owner] !== 'guest')
    changes.push([['access', 'levels', owner], levels[who]])
  await config.edit(...changes)
}
