import type { Level, Message } from '../../../agents/formats/message.ts'
import type { Encoded, TurnEvent, TurnInput } from '../../../agents/formats/turn.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import type { Members } from '../../network/membership/members.ts'
import type { Clock } from '../../platform/clock.ts'
import type { Calls } from '../base/calls.ts'
import type { StoredEvent } from '../lifecycle/backlog.ts'
import type { Conversations } from '../mail/conversations.ts'
import type { Received } from '../mail/letter.ts'
import { idOf, type Resident } from '../persistence/resident.ts'
import type { Residents } from '../persistence/residents.ts'
import { levelOf } from '../security/access.ts'
import type { Policy } from '../security/policy.ts'

export interface TurnInputParts {
  clock: Clock
  members: Members
  policy: Policy
  calls: Calls
  residents: Residents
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
    peers: parts.members
      .all()
      .map(peer => ({ name: peer.name, reachable: parts.calls.canReach(peer.key) })),
    state: parts.residents.states.get(idOf(resident)),
    counts: { ids: counts.ids, children: counts.children, turns: counts.turns },
    now: parts.clock.now(),
  }
}

export function inputOf(
  parts: TurnInputParts,
  resident: Resident,
  event: StoredEvent,
  followers: Received[],
): TurnInput {
  const stamp = stamper(parts)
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

/** Works out each owner's level once, however long the streak. */
function stamper(parts: TurnInputParts): Stamp {
  const levels = new Map<PublicKey, Level>()
  return received => {
    const level = levels.get(received.owner) ?? levelOf(parts, received.owner)
    levels.set(received.owner, level)
    if (received.about === undefined) return { ...received, level }
    const { about: _, ...message } = received
    return { ...message, level }
  }
}
