import { grants, whyLevel } from '../../../agents/formats/levels.ts'
import { agentApiVersion } from '../../../agents/formats/turn.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { excessOf } from '../persistence/bundles.ts'
import type { Visited } from '../persistence/visited.ts'
import type { Rules } from './access.ts'
import { trustIn } from './trust.ts'
import type { Credentials } from './verification.ts'

export type WelcomeParts = Rules

/** Says why genuine code may not run here, as an agent or as a step, if it may not. */
export function barTo(
  parts: WelcomeParts,
  owner: PublicKey,
  { launch, manifest, name }: Credentials,
  visited: Visited,
): string | undefined {
  const { members, policy } = parts
  const here = members.self.name
  const trust = trustIn(parts, owner, visited)
  const excess = excessOf(manifest)
  if (launch.api > agentApiVersion) {
    return `It needs version ${launch.api} of the agent API, and ${here} has ${agentApiVersion}. Upgrade ARE there.`
  }
  // The host's own agents may always come back, since only at home can their routes be cleared.
  if (owner !== members.self.owner && !grants(trust.level, policy.access.arrive)) {
    return `${here} admits agents from the level ${policy.access.arrive} up, and ${whyLevel(name, trust, here)}.`
  }
  return excess === undefined ? undefined : `It is too large: ${excess}.`
}
