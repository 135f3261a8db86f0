import { z } from 'zod'
import { signedLaunch } from '../../../crypto/launch.ts'
import { pack, unpack } from '../../../crypto/packing.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import type { Signed } from '../../../crypto/signed.ts'
import type { Position } from '../../../migration/position.ts'
import { agentLimits, journeyLimits } from '../../limits.ts'
import type { Store } from '../../platform/store/store.ts'
import type { PeerClock, Shift } from '../base/peer-clock.ts'
import type { Conversations } from '../mail/conversations.ts'
import { packedInboxSchema } from '../mail/inboxes.ts'
import { packedOutboxSchema } from '../mail/outboxes.ts'
import { packedAsksSchema, packedTalksSchema } from '../mail/waits.ts'
import { expiryUnder } from '../persistence/expiry.ts'
import type { Journals } from '../persistence/journals.ts'
import { packedStepsSchema } from '../persistence/pending-steps.ts'
import { type AgentId, idOf, travellerSchema } from '../persistence/resident.ts'
import { union, type Visited, visitedBy } from '../persistence/visited.ts'
import { packedBacklogSchema } from './backlog.ts'
import type { Lifecycle } from './lifecycle.ts'
import { packedTimersSchema } from './timers.ts'
import { type WeightParts, weigh } from './weight.ts'

export interface SnapshotParts extends WeightParts {
  store: Store
  clock: PeerClock
  conversations: Conversations
  lifecycle: Lifecycle
  journals: Journals
}

const snapshotSchema = z.object({
  /** 2 if it has `conversations`. A stored transfer holds the hash of these bytes, so the rule stays. */
  version: z.literal([1, 2]),
  agent: travellerSchema,
  state: z.string().optional(),
  inbox: packedInboxSchema,
  outbox: packedOutboxSchema,
  timers: packedTimersSchema,
  questions: packedAsksSchema,
  conversations: packedTalksSchema.optional(),
  backlog: packedBacklogSchema,
  journey: z.object({ journal: z.array(z.string()), steps: packedStepsSchema }).optional(),
})

/** All of an agent but its launch and its bundle: what travels, and what a checkpoint keeps. */
export type Snapshot = z.infer<typeof snapshotSchema>

export function takeSnapshot(parts: SnapshotParts, id: AgentId): Snapshot {
  const waits = parts.conversations.pack(id)
  return {
    version: waits.conversations ? 2 : 1,
    agent: travellerSchema.parse(parts.residents.require(id)),
    state: parts.residents.states.get(id),
    inbox: parts.inboxes.pack(id),
    outbox: parts.outboxes.pack(id),
    timers: parts.timers.pack(id),
    ...waits,
    backlog: parts.backlog.pack(id),
    ...(parts.residents.require(id).journal && {
      journey: { journal: parts.journals.pack(id), steps: parts.pendingSteps.all(id) },
    }),
  }
}

/** Gives the same bytes for as long as the agent is frozen, so a transfer need not store them. */
export function encodeSnapshot(snapshot: Snapshot): Uint8Array {
  return pack(snapshot)
}

export function decodeSnapshot(bytes: Uint8Array): Snapshot {
  const what = "The agent's data"
  const snapshot = unpack(bytes, snapshotSchema, what, agentLimits.snapshotValues)
  const fault = faultIn(snapshot)
  if (fault !== undefined) throw new Rejection(`${what} is malformed: ${fault}.`)
  return snapshot
}

/** No honest count comes near this, and one that did could soon not be raised or sent. */
const highestCount = 2 ** 48

/** What no honest host writes, and this one could not work with. */
function faultIn({ agent, inbox, outbox, timers, journey }: Snapshot): string | undefined {
  const { hop, inheritedHops, counts } = agent
  const highest = Math.max(
    hop,
    inheritedHops,
    inbox.tally.received,
    outbox.lastSeq,
    ...Object.values(counts),
  )
  if (highest > highestCount) return 'a count is too high'
  const timerBytes = timers.reduce((sum, timer) => sum + timer.data.length, 0)
  if (timers.length > agentLimits.timers || timerBytes > agentLimits.timerBytes)
    return 'its timers are past their limit'
  const steps = new Map(journey?.steps.map(({ wait, input }) => [wait, input.length]))
  const inputBytes = [...steps.values()].reduce((sum, bytes) => sum + bytes, 0)
  if (steps.size !== (journey?.steps.length ?? 0) || inputBytes > journeyLimits.pendingBytes)
    return 'its steps are doubled or past their limit'
  const lastSeqs = new Map<string, number>()
  for (const { receiver, letters } of outbox.routes) {
    for (const { seq } of letters) {
      if (seq <= (lastSeqs.get(receiver) ?? 0) || seq > outbox.lastSeq)
        return 'its mail is out of order'
      lastSeqs.set(receiver, seq)
    }
  }
  return undefined
}

interface Revival {
  launch: Signed
  position: Position
  /** The peers that brought the snapshot, which its own word may leave out. */
  via: Visited
  /** Turns the times of the peer that took the snapshot into this peer's. */
  shift: Shift
}

export function revive(
  parts: SnapshotParts,
  snapshot: Snapshot,
  { launch, position, via, shift }: Revival,
): void {
  parts.store.atomically(() => {
    const { expiry, checkpointedAt, copied } = snapshot.agent
    const agent = {
      ...snapshot.agent,
      visited: union(visitedBy(snapshot.agent), via),
      expiry: expiryUnder(parts.clock, signedLaunch.read(launch), expiry, shift.ms),
      checkpointedAt: checkpointedAt + shift.ms,
      copied: copied && { ...copied, at: copied.at + shift.ms },
    }
    const id = idOf(parts.lifecycle.admit(agent, launch, position))
    if (snapshot.state !== undefined) parts.residents.putState(id, snapshot.state)
    parts.inboxes.unpack(id, snapshot.inbox, shift.ms)
    parts.outboxes.unpack(id, snapshot.outbox, shift.ms)
    parts.timers.unpack(id, snapshot.timers, shift.timersMs)
    parts.conversations.unpack(id, snapshot, shift.ms)
    parts.backlog.unpack(id, snapshot.backlog)
    parts.journals.unpack(id, snapshot.journey?.journal ?? [])
    parts.pendingSteps.unpack(id, snapshot.journey?.steps ?? [], shift.ms)
    weigh(parts, parts.residents.require(id))
  })
}
