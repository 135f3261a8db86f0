import type { PublicKey } from '../../../../crypto/keys.ts'
import { grants, levelOf } from '../../../kernel/security/access.ts'
import type { AppHost } from '../../app-host.ts'

/** A guest may offer packages, but has no say in what this peer keeps, drops or hides. */
export function hasSay(host: AppHost, peer: PublicKey): boolean {
  const member = host.members.get(peer)
  return member !== undefined && grants(levelOf(host, member.owner), 'member')
}
