// A host can change all of an agent but its code, so an agent is trusted no more than its hosts.
import { grants, ungrantedLaunch } from '../../../agents/formats/levels.ts'
import type { Level } from '../../../agents/formats/message.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { agentLimits } from '../../limits.ts'
import { overflow, ungranted, unrecorded, type Visited } from '../persistence/visited.ts'
import { levelOf, levelsOfPeers, type Rules } from './access.ts'

/** A peer that an agent has been at, as this peer sees it now. */
export interface FormerHost {
  /** Its name, or words for a peer that has none here. */
  peer: string
  /** Absent if it is no present member, and so can hold no grant. */
  owner?: PublicKey
  level: Level
}

export interface Trust {
  /** The lowest of its owner's level and those of its route. */
  level: Level
  /** Set if that is below its owner's: the first of the least trusted peers. */
  loweredBy?: string
  /** Without this peer. */
  route: FormerHost[]
}

export function trustIn(rules: Rules, owner: PublicKey, visited: Visited): Trust {
  const trust: Trust = { level: levelOf(rules, owner), route: routeOf(rules, visited) }
  for (const { peer, level } of trust.route) {
    if (!grants(level, trust.level)) Object.assign(trust, { level, loweredBy: peer })
  }
  return trust
}

function routeOf(rules: Rules, visited: Visited): FormerHost[] {
  const { members } = rules
  const others = visited.filter(key => key !== members.self.key)
  if (others.length === 0) return []
  const levelOfPeer = levelsOfPeers(rules)
  return others.map((key): FormerHost => {
    const member = members.get(key)
    if (member) return { peer: member.name, owner: member.owner, level: levelOfPeer(member) }
    if (key === unrecorded) return { peer: 'peers under an earlier release', level: 'member' }
    if (key === ungranted) return { peer: ungrantedLaunch, level: 'member' }
    if (key === overflow) return { peer: `over ${agentLimits.visitedPeers} peers`, level: 'guest' }
    const former = members.ever(key)
    return { peer: former ? `the former member ${former.name}` : 'an unknown peer', level: 'guest' }
  })
}
