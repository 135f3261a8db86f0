import type { PublicKey } from '../../../../crypto/keys.ts'
import type { Kernel } from '../../../kernel/kernel.ts'
import { grants, levelOf } from '../../../kernel/security/access.ts'

/** A guest may offer packages, but has no say in what this peer keeps, drops or hides. */
export function hasSay(core: Kernel, peer: PublicKey): boolean {
  const member = core.members.get(peer)
  return member !== undefined && grants(levelOf(core, member.owner), 'member')
}
