import type { Level } from '../../../agents/formats/message.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import type { Members } from './members.ts'

const ranks: Record<Level, number> = { guest: 0, member: 1, owner: 2 }

/** An agent acts with its owner's level, whichever peer passed it on. */
export function levelOf(members: Members, owner: PublicKey): Level {
  if (owner === members.self.owner) return 'owner'
  const isMember = members.all().some(peer => peer.owner === owner && peer.level === 'member')
  return isMember ? 'member' : 'guest'
}

export function grants(level: Level, needed: Level): boolean {
  return ranks[level] >= ranks[needed]
}
