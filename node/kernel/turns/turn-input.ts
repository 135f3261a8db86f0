import type { Message } from '../../../agents/formats/message.ts'
import type { Encoded, TurnEvent, TurnInput } from '../../../agents/formats/turn.ts'
import type { Members } from '../../network/membership/members.ts'
import type { Calls } from '../base/calls.ts'
import type { PeerClock } from '../base/peer-clock.ts'
import type { Positions } from '../directory/positions.ts'
import type { StoredEvent } from '../lifecycle/backlog.ts'
import type { Conversations } from '../mail/conversations.ts'
import type { Received } from '../mail/letter.ts'
import { isDesk } from '../persistence/desks.ts'
import { idOf, type Resident } from '../persistence/resident.ts'
import type { Residents } from '../persistence/residents.ts'
import { union, unrecorded, type Visited, visitedBy } from '../persistence/visited.ts'
import { levelsOfPeers } from '../security/access.ts'
import type { Policy } from '../security/policy.ts'
import { type Trust, trustIn } from '../security/trust.ts'

export interface StampParts {
  members: Members
  policy: Policy
  residents: Residents
  positions: Positions
}

export interface TurnInputParts extends StampParts {
  clock: PeerClock
  calls: Calls
  conversations: Conversations
}

type Stamp = (message: Received) => Message<Encoded>

/** What a turn is told, whatever its event. */
export function standingInput(parts: TurnInputParts, resident: Resident): Omit<TurnInput, 'event'> {
  const { exportName, name, processId, epoch, counts, sealingKey } = resident
  return {
    exportName,
    name,
    processId,
    epoch,
    sealingKey,
    here: parts.members.self.name,
    peers: peersOf(parts),
    state: parts.residents.states.get(idOf(resident)),
    counts: { ids: counts.ids, children: counts.children, turns: counts.turns },
    now: parts.clock.date(),
  }
}

export function inputOf(
  parts: TurnInputParts,
  resident: Resident,
  event: StoredEvent,
  followers: Received[],
): TurnInput {
  const stamp = stamper(parts, resident)
  return {
    ...standingInput(parts, resident),
    event: withLevel(stamp, event),
    conversation:
      event.kind === 'message' && event.method === undefined
        ? parts.conversations.of(idOf(resident), event.message)
        : undefined,
    followers: followers.length > 0 ? followers.map(stamp) : undefined,
  }
}

function withLevel(stamp: Stamp, event: StoredEvent): TurnEvent {
  if (event.kind === 'error') return { ...event, event: withLevel(stamp, event.event) }
  return event.kind === 'message' ? { ...event, message: stamp(event.message) } : event
}

/** Works out a level once for each owner and route, however long the streak. */
export function stamper(parts: StampParts, reader: Resident): Stamp {
  const known = new Map<string, Trust>()
  return received => {
    const { about: _, visited = earlierRouteOf(parts, received), isCarried, ...message } = received
    // An earlier release did not mark the mail that had travelled.
    const hosts = isCarried || !received.visited ? union(visited, visitedBy(reader)) : visited
    const key = `${message.owner} ${hosts}`
    const trust = known.get(key) ?? trustIn(parts, message.owner, hosts)
    known.set(key, trust)
    const { level, loweredBy } = trust
    return loweredBy === undefined ? { ...message, level } : { ...message, level, loweredBy }
  }
}

/** For mail that an earlier release took in. */
function earlierRouteOf({ positions, residents }: StampParts, { sender: name }: Received): Visited {
  if (isDesk(name)) return []
  const sender = residents.get(idOf({ name, born: positions.get(name)?.born ?? 0 }))
  return sender ? visitedBy(sender) : [unrecorded]
}

/** Guests come last, so that an agent that tours them all is still trusted at each member. */
function peersOf(parts: TurnInputParts): TurnInput['peers'] {
  const levelOfPeer = levelsOfPeers(parts)
  const peers = parts.members.all().map((member): TurnInput['peers'][number] => {
    const peer = { name: member.name, reachable: parts.calls.canReach(member.key) }
    return levelOfPeer(member) === 'guest' ? { ...peer, guest: true } : peer
  })
  return [...peers.filter(peer => !peer.guest), ...peers.filter(peer => peer.guest)]
}
