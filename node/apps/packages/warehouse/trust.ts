import { grants } from '../../../../agents/formats/levels.ts'
import type { Level } from '../../../../agents/formats/message.ts'
import type { PublicKey } from '../../../../crypto/keys.ts'
import { levelOf } from '../../../kernel/security/access.ts'
import type { AppHost } from '../../app-host.ts'

export function levelOfPeer(host: AppHost, peer: PublicKey): Level {
  const member = host.members.get(peer)
  return member ? levelOf(host, member.owner) : 'guest'
}

/** A guest has no say in what this peer installs, keeps, drops or hides. */
export function hasSay(host: AppHost, peer: PublicKey): boolean {
  return grants(levelOfPeer(host, peer), 'member')
}

/** What a former member added stays good. Any guest could sign with a key that no one knows. */
export function trustsAdder(host: AppHost, adder: PublicKey): boolean {
  const { members } = host
  return members.get(adder) ? hasSay(host, adder) : members.ever(adder)?.level === 'member'
}
