// `are up --join TOKEN --allow exec,native`.
import { readToken } from '../../../../crypto/invitation.ts'
import { AreError } from '../../../errors.ts'
import type { PeerOptions } from '../../../peer-options.ts'
import type { HostParts } from '../parts.ts'
import { changeGrants } from './operations.ts'

/** Before the token is spent. */
export function checkAllowOption({ allow = [], join }: PeerOptions): void {
  if (allow.length > 0 && join === undefined) {
    const message = '--allow goes with --join. At a running peer, use `are allow`.'
    throw new AreError('invalid', message)
  }
  const other = allow.find(ability => ability !== 'exec' && ability !== 'native')
  if (other === undefined) return
  const message = `--allow takes exec and native, not ${JSON.stringify(other)}. For requests, run \`are allow fetch --origin URL\` once the peer is up.`
  throw new AreError('invalid', message)
}

export async function allowInviter(
  host: HostParts['host'],
  { allow = [], join }: PeerOptions,
): Promise<void> {
  if (allow.length === 0 || join === undefined) return
  const { inviter, inviterName } = readToken(join)
  const member = host.members.get(inviter)
  if (!member) {
    const message = `${inviterName}, which made the token, is no longer a member. Start without --allow.`
    throw new AreError('conflict', message)
  }
  const added = Object.fromEntries(allow.map(ability => [ability, true]))
  await changeGrants(host, member.owner, held => ({ ...held, ...added }))
}
