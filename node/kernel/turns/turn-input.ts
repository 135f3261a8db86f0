import type { Level, Message } from '../../../agents/formats/message.ts'
import type { Encoded, TurnEvent, TurnInput } from '../../../agents/formats/turn.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import type { Kernel } from '../kernel.ts'
import type { StoredEvent } from '../lifecycle/backlog.ts'
import type { Received } from '../mail/letter.ts'
import { idOf, type Resident } from '../persistence/resident.ts'
import { levelOf } from '../security/access.ts'

type Stamp = (message: Received) => Message<Encoded>

/** What a turn is told, whatever its event. */
export function standingInput(core: Kernel, resident: Resident): Omit<TurnInput, 'event'> {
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
  core: Kernel,
  resident: Resident,
  event: StoredEvent,
  followers: Received[],
): TurnInput {
  const stamp = stamper(core)
  return {
    ...standingInput(core, resident),
    isScheduled: resident.isScheduled,
    event: withLevel(stamp, event),
    conversation:
      event.kind === 'message' && event.method === undefined
        ? core.conversations.of(idOf(resident), event.message)
        : undefined,
    followers: followers.length > 0 ? followers.map(stamp) : undefined,
  }
}

function withLevel(stamp: Stamp, event: StoredEvent): TurnEvent {
  if (event.kind === 'error') return { ...event, event: withLevel(stamp, event.event) }
  return event.kind === 'message' ? { ...event, message: stamp(event.message) } : event
}

/** Works out each owner's level once, however long the streak. */
function stamper(core: Kernel): Stamp {
  const levels = new Map<PublicKey, Level>()
  return received => {
    const level = levels.get(received.owner) ?? levelOf(core, received.owner)
    levels.set(received.owner, level)
    if (received.about === undefined) return { ...received, level }
    const { about: _, ...message } = received
    return { ...message, level }
  }
}
