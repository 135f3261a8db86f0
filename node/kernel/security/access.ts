import { lowestFirst } from '../../../agents/formats/levels.ts'
import type { Level } from '../../../agents/formats/message.ts'
import { homeOf } from '../../../agents/formats/names.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import type { Member, Members } from '../../network/membership/members.ts'
import type { Policy } from './policy.ts'

export interface Rules {
  members: Members
  policy: Policy
}

/** An owner's level. That of an agent or a message may be lower: see `trustIn`. */
export function levelOf(rules: Rules, owner: PublicKey): Level {
  if (owner === rules.members.self.owner) return 'owner'
  return levelBy(
    rules.policy,
    owner,
    rules.members.all().filter(peer => peer.owner === owner),
  )
}

/** Gives the levels of many peers' owners for one pass over the members. */
export function levelsOfPeers({ members, policy }: Rules): (peer: Member) => Level {
  const owned = new Map<PublicKey, Member[]>()
  for (const peer of members.all()) owned.set(peer.owner, [...(owned.get(peer.owner) ?? []), peer])
  return ({ owner }) =>
    owner === members.self.owner ? 'owner' : levelBy(policy, owner, owned.get(owner) ?? [])
}

function levelBy(policy: Policy, owner: PublicKey, peers: Member[]): Level {
  const names = peers.map(peer => peer.name.toLowerCase())
  // A name can pass to another machine, so it never stands for the level `owner`.
  const chosen = Object.entries(policy.access.levels)
    .filter(
      ([who, level]) => who === owner || (level !== 'owner' && names.includes(who.toLowerCase())),
    )
    .map(([, level]) => level)
  const lowestChosen =
    peers.length > 0 ? lowestFirst.find(level => chosen.includes(level)) : undefined
  return lowestChosen ?? (peers.some(peer => peer.level === 'member') ? 'member' : 'guest')
}

/** The lowest level that may call a method whose own default is `own`. */
export function levelFor({ access }: Policy, service: string, method: string, own: Level): Level {
  const chosen = (key: string): Level | undefined =>
    Object.hasOwn(access.services, key) ? access.services[key] : undefined
  // Opening a service as a whole must not open what changes the host.
  return chosen(`${service}.${method}`) ?? (own === 'owner' ? own : (chosen(service) ?? own))
}

/** No member belongs to the agent's owner any more, or this peer is no member itself. */
export function isStranger(members: Members, agent: { name: string; owner: PublicKey }): boolean {
  const { name, owner } = agent
  // The home of any other agent may recover it, and a peer that is out would never hear of that.
  if (members.isOut) return homeOf(name) !== members.self.name
  return owner !== members.self.owner && !members.all().some(peer => peer.owner === owner)
}
