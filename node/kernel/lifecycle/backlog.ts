import { z } from 'zod'
import { encode } from '../../../agents/formats/state-codec.ts'
import { countSchema } from '../../../crypto/packing.ts'
import { agentLimits } from '../../limits.ts'
import { Queues } from '../../platform/store/queues.ts'
import type { Store } from '../../platform/store/store.ts'
import { carried, receivedSchema, sizeOf } from '../mail/letter.ts'
import { turnErrorSchema } from '../mail/reports.ts'
import type { AgentId, Job } from '../persistence/resident.ts'

export const stepEndSchema = z.object({
  kind: z.literal('step'),
  method: z.string(),
  exportName: z.string(),
  peer: z.string(),
  attempt: countSchema,
  startedAt: z.number(),
  ending: z.enum(['returned', 'threw', 'lost']),
  data: z.string(),
})

const causeSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('start'), args: z.string(), salt: z.string().optional() }),
  z.object({ kind: z.literal('again'), args: z.string() }),
  stepEndSchema,
  z.object({ kind: z.literal('arrival'), method: z.string() }),
  z.object({ kind: z.literal('timer'), method: z.string(), data: z.string() }),
  z.object({ kind: z.literal('job'), method: z.string(), data: z.string() }),
  z.object({
    kind: z.literal('child'),
    method: z.string(),
    child: z.string(),
    hasFailed: z.boolean(),
    data: z.string(),
  }),
  z.object({
    kind: z.literal('message'),
    message: receivedSchema,
    method: z.string().optional(),
    isLate: z.boolean().optional(),
  }),
  z.object({ kind: z.literal('moveFailed'), peer: z.string(), reason: z.string() }),
])

const eventSchema = z.discriminatedUnion('kind', [
  causeSchema,
  z.object({ kind: z.literal('error'), error: turnErrorSchema, event: causeSchema }),
  z.object({ kind: z.literal('end'), reason: z.enum(['killed', 'expired']) }),
])

const setAsideSchema = z.object({
  event: causeSchema,
  error: turnErrorSchema,
  failedAt: z.number(),
  /** The sender of the message knows. Earlier releases told it only when the agent ended. */
  isTold: z.boolean().optional(),
})

export const packedBacklogSchema = z.object({
  urgent: z.array(eventSchema),
  setAside: z.array(setAsideSchema),
})

/** An event that can be set aside and tried again. */
export type Cause = z.infer<typeof causeSchema>
/** An event as it is stored. The sender's level is added when the turn runs. */
export type StoredEvent = z.infer<typeof eventSchema>
export type SetAside = z.infer<typeof setAsideSchema>
type PackedBacklog = z.infer<typeof packedBacklogSchema>

/** Events that come before all mail and timers, and events whose turn failed. */
export class Backlog {
  readonly urgent: Queues<StoredEvent>
  readonly setAside: Queues<SetAside>

  constructor(store: Store) {
    this.urgent = new Queues(store, 'urgent', sizeOf)
    this.setAside = new Queues(store, 'set-aside', sizeOf)
  }

  /** Returns the oldest events, if they had to make room. */
  putAside(agent: AgentId, failed: SetAside): SetAside[] {
    this.setAside.push(agent, failed)
    const dropped = []
    while (
      this.setAside.length(agent) > agentLimits.setAside ||
      this.setAside.span(agent).bytes > agentLimits.setAsideBytes
    ) {
      dropped.push(this.setAside.shift(agent) as SetAside)
    }
    return dropped
  }

  bytes(agent: AgentId): number {
    return this.urgent.span(agent).bytes + this.setAside.span(agent).bytes
  }

  takeSetAside(agent: AgentId): SetAside[] {
    const all = [...this.setAside.from(agent)]
    this.setAside.clear(agent)
    return all
  }

  pack(agent: AgentId): PackedBacklog {
    return { urgent: [...this.urgent.from(agent)], setAside: [...this.setAside.from(agent)] }
  }

  unpack(agent: AgentId, { urgent, setAside }: PackedBacklog): void {
    for (const event of urgent)
      this.urgent.push(
        agent,
        event.kind === 'error' ? { ...event, event: withCarried(event.event) } : withCarried(event),
      )
    for (const failed of setAside)
      this.setAside.push(agent, { ...failed, event: withCarried(failed.event) })
  }

  clear(agent: AgentId): void {
    this.urgent.clear(agent)
    this.setAside.clear(agent)
  }
}

function withCarried<Event extends StoredEvent>(event: Event): Event {
  return event.kind === 'message' ? { ...event, message: carried(event.message) } : event
}

export function reportOf({ id, reportMethod }: Job, outcome: object): StoredEvent {
  return { kind: 'job', method: reportMethod, data: encode({ id, ...outcome }, 'report') }
}
