// `are trust`: the owner vouches for all that an agent has brought home.
import { whyUngranted } from '../../../agents/formats/levels.ts'
import { homeOf } from '../../../agents/formats/names.ts'
import { AreError } from '../../errors.ts'
import type { Audit } from '../base/audit.ts'
import type { Lifecycle } from '../lifecycle/lifecycle.ts'
import { idOf, isFrozen } from '../persistence/resident.ts'
import type { Residents } from '../persistence/residents.ts'
import { visitedBy } from '../persistence/visited.ts'
import type { Policy } from '../security/policy.ts'
import { trustIn } from '../security/trust.ts'
import { type ControlParts, noSuchAgent } from './control.ts'

export interface VouchingParts extends ControlParts {
  policy: Policy
  audit: Audit
  residents: Residents
  lifecycle: Lifecycle
}

/** Returns the peers that no longer count. It is no call, so no other peer can ask for it. */
export function clearRoute(parts: VouchingParts, name: string): string[] {
  const { members, positions, residents, lifecycle, audit } = parts
  const here = members.self.name
  if (homeOf(name) !== here) {
    const message = `Only its home can clear the route of ${name}. Run the command on ${homeOf(name)}.`
    throw new AreError('forbidden', message)
  }
  const position = positions.get(name)
  if (!position) throw noSuchAgent(parts, name)
  if (position.ended)
    throw new AreError('conflict', `${name} has ended. \`are result ${name}\` shows how.`)
  const resident = residents.get(idOf({ name, born: position.born }))
  if (!resident || isFrozen(resident)) {
    const message = `${name} is not at rest at home, and a host could change it again. First run \`are move ${name} ${here}\`.`
    throw new AreError('conflict', message)
  }
  if (resident.isUngranted)
    throw new AreError('conflict', `${name} cannot be trusted further: ${whyUngranted}.`)
  const peers = trustIn(parts, resident.owner, visitedBy(resident)).route.map(({ peer }) => peer)
  if (peers.length === 0) return peers
  lifecycle.tell(idOf(resident), { kind: 'trusted' })
  const reason = `Its owner cleared its route, which included ${peers.join(', ')}.`
  audit.record({ kind: 'membership', peer: here, agent: name, reason })
  return peers
}
