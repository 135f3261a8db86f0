import type { Message } from '../../../agents/formats/message.ts'
import type { Encoded, TurnEvent, TurnInput } from '../../../agents/formats/turn.ts'
import type { Core } from '../core.ts'
import type { Received } from '../mail/letter.ts'
import { idOf, type Resident } from '../persistence/resident.ts'
import { levelOf } from '../security/access.ts'
import type { StoredEvent } from './backlog.ts'

/** What a turn is told, whatever its event. */
export function standingInput(core: Core, resident: Resident): Omit<TurnInput, 'event'> {
  const { exportName, name, processId, epoch, counts, sealingKey } = resident
  return {
    exportName,
    name,
    processId,
    epoch,
    sealingKey,
    here: core.members.self.name,
    peers: core.members
      .all()
      .map(peer => ({ name: peer.name, reachable: core.calls.canReach(peer.key) })),
    state: core.residents.states.get(idOf(resident)),
    counts: { ids: counts.ids, children: counts.children, turns: counts.turns },
    now: core.clock.now(),
  }
}

export function inputOf(
  core: Core,
  resident: Resident,
  event: StoredEvent,
  followers: Received[],
): TurnInput {
  return {
    ...standingInput(core, resident),
    isScheduled: resident.isScheduled,
    event: withLevel(core, event),
    conversation:
      event.kind === 'message' && event.method === undefined
        ? core.conversations.of(idOf(resident), event.message)
        : undefined,
    followers: followers.length > 0 ? followers.map(message => stamped(core, message)) : undefined,
  }
}

function withLevel(core: Core, event: StoredEvent): TurnEvent {
  if (event.kind === 'error') return { ...event, event: withLevel(core, event.event) }
  return event.kind === 'message' ? { ...event, message: stamped(core, event.message) } : event
}

function stamped(core: Core, { about: _, ...message }: Received): Message<Encoded> {
  return { ...message, level: levelOf(core, message.owner) }
}
