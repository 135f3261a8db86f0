import { z } from 'zod'
import { countSchema } from '../../../crypto/packing.ts'
import { AreError } from '../../errors.ts'
import { agentLimits, MiB } from '../../limits.ts'
import { Maps } from '../../platform/store/maps.ts'
import type { Store } from '../../platform/store/store.ts'
import { keyOf, Table } from '../../platform/store/table.ts'
import type { PeerClock } from '../base/peer-clock.ts'
import { type AgentId, nameOf } from '../persistence/resident.ts'

const timerSchema = z.object({
  id: countSchema,
  dueAt: z.number(),
  method: z.string(),
  data: z.string(),
  /** Set if it repeats. */
  intervalMs: z.number().min(1).optional(),
})

export const packedTimersSchema = z.array(timerSchema)

export type Timer = z.infer<typeof timerSchema>

/** They are stored by the timers' time, and given and taken by `clock.now`. */
export class Timers {
  private readonly clock: PeerClock
  private readonly pending: Maps<Timer>
  private readonly dataBytes: Table<number>
  /** The id of each method's repeating timer. */
  private readonly repeating: Maps<number>

  constructor({ store, clock }: { store: Store; clock: PeerClock }) {
    this.clock = clock
    this.pending = new Maps(store, 'timer')
    this.dataBytes = new Table(store, 'timer-bytes')
    this.repeating = new Maps(store, 'repeating-timer')
  }

  add(agent: AgentId, timer: Timer): void {
    if (timer.intervalMs !== undefined) {
      const replaced = this.repeating.get(agent, timer.method)
      if (replaced !== undefined) this.cancel(agent, replaced)
      this.repeating.put(agent, timer.method, timer.id)
    }
    const bytes = this.bytes(agent) + timer.data.length
    if (this.pending.size(agent) >= agentLimits.timers || bytes > agentLimits.timerBytes) {
      const limit = `${agentLimits.timers} timers with ${agentLimits.timerBytes / MiB} MiB of data`
      const message = `${nameOf(agent)} may have at most ${limit}. Keep the list in this.state, and one timer for its next item.`
      throw new AreError('conflict', message)
    }
    this.dataBytes.put(agent, bytes)
    this.put(agent, timer)
  }

  cancel(agent: AgentId, id: number): void {
    const timer = this.pending.get(agent, keyOf(id))
    if (!timer) return
    this.pending.delete(agent, keyOf(id))
    if (timer.intervalMs !== undefined) this.repeating.delete(agent, timer.method)
    this.dataBytes.put(agent, this.dataBytes.require(agent) - timer.data.length)
  }

  /** A repeating timer keeps its beat, and skips the times that it has missed. */
  fired(agent: AgentId, timer: Timer, now: number): void {
    const { id, dueAt, intervalMs } = timer
    if (intervalMs === undefined) this.cancel(agent, id)
    else {
      const next = now + intervalMs - (Math.max(now - dueAt, 0) % intervalMs)
      this.put(agent, { ...timer, dueAt: next })
    }
  }

  bytes(agent: AgentId): number {
    return this.dataBytes.get(agent) ?? 0
  }

  agentsDueBy(time: number): AsyncIterable<AgentId> {
    return this.pending.namesWithRankUpTo(time + this.clock.timersLeadMs)
  }

  nextDueAt(agent: AgentId): number | undefined {
    const first = this.pending.first(agent)
    return first && first.rank - this.clock.timersLeadMs
  }

  /** The next timer, if it is due by then. Timers due together fire in the order they were set. */
  due(agent: AgentId, by: number): Timer | undefined {
    const first = this.pending.first(agent)
    const isDue = first && first.rank - this.clock.timersLeadMs <= by
    const timer = isDue ? this.pending.get(agent, first.key) : undefined
    return timer && this.given(timer)
  }

  list(agent: AgentId): Timer[] {
    return this.pack(agent).map(timer => this.given(timer))
  }

  pack(agent: AgentId): Timer[] {
    return this.pending.entries(agent).map(([, timer]) => timer)
  }

  unpack(agent: AgentId, timers: Timer[], shiftMs: number): void {
    for (const timer of timers)
      this.add(agent, this.given({ ...timer, dueAt: timer.dueAt + shiftMs }))
  }

  clear(agent: AgentId): void {
    this.pending.clear(agent)
    this.repeating.clear(agent)
    if (this.dataBytes.has(agent)) this.dataBytes.delete(agent)
  }

  private put(agent: AgentId, timer: Timer): void {
    const dueAt = timer.dueAt + this.clock.timersLeadMs
    this.pending.put(agent, keyOf(timer.id), { ...timer, dueAt }, dueAt)
  }

  private given(stored: Timer): Timer {
    return { ...stored, dueAt: stored.dueAt - this.clock.timersLeadMs }
  }
}
