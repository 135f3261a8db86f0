import { z } from 'zod'
import { homeOf } from '../../../agents/formats/names.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { positionSchema } from '../../../migration/position.ts'
import { directoryLimits, retentionLimits } from '../../limits.ts'
import type { Members } from '../../network/membership/members.ts'
import type { Network } from '../../network/transport/network.ts'
import type { Calls } from '../base/calls.ts'
import { defineCall } from '../base/calls.ts'
import { Hook } from '../base/hook.ts'
import type { RetentionParts } from '../base/retention.ts'
import { Retention } from '../base/retention.ts'
import type { Signals } from '../base/signals.ts'
import { isDesk } from '../persistence/desks.ts'
import type { AgentId } from '../persistence/resident.ts'
import { agentNameSchema, idOf, isFrozen } from '../persistence/resident.ts'
import type { Residents } from '../persistence/residents.ts'
import type { Positions } from './positions.ts'
import type { Pursuit } from './pursuit.ts'

export interface SightingsParts extends RetentionParts {
  network: Network
  members: Members
  signals: Signals
  calls: Calls
  residents: Residents
  positions: Positions
  pursuit: Pursuit
  scheduler: { wake(id: AgentId): void }
}

const newsSchema = z.object({ name: agentNameSchema, position: positionSchema })

const locate = defineCall({
  name: 'locate',
  /** With `wanted`, the peer also says so if the agent turns up there in the next moments. */
  request: z.object({ name: agentNameSchema, wanted: z.boolean() }),
  answer: z.object({ position: positionSchema.optional(), completeSince: z.number() }),
})

/** The agent does not leave until this is answered, so that even the fastest mover gets its mail. */
const sighted = defineCall({ name: 'sighted', request: newsSchema, answer: z.object({}) })

const recovered = defineCall({
  name: 'recovered',
  request: z.array(newsSchema),
  answer: z.object({}),
})

export type Located = z.infer<typeof locate.answer>

/** What peers tell each other about where agents are. */
export class Sightings {
  /** Fires when a peer asks for a name, and before it is answered. */
  readonly sought = new Hook<[name: string]>()
  private readonly wanted = new Map<string, { seekers: Set<PublicKey>; until: number }>()
  private readonly holds = new Map<string, number>()
  private readonly recoveries: Retention

  constructor(private readonly parts: SightingsParts) {
    const { calls, positions, signals, pursuit } = parts
    this.recoveries = new Retention(parts, 'recovery', retentionLimits.recoveries, () => {})
    positions.learned.on((name, { born, epoch }, before) => {
      if (epoch > (before?.born === born ? before.epoch : 0)) this.spreadRecovery(name)
    })
    calls.serve(locate, ({ name, wanted }, from) => {
      this.sought.emit(name)
      if (wanted) this.want(name, from)
      // A desk has no travel log, so the asker could not verify its position.
      const position = isDesk(name) ? undefined : positions.get(name)
      return { position, completeSince: positions.completeSince }
    })
    calls.serve(sighted, async ({ name, position }, from) => {
      positions.hear(from, name, position)
      signals.raise(`sighted:${name}`)
      if (pursuit.isUnderWay(name))
        await signals.wait([`pursued:${name}`], directoryLimits.sightingMs)
      return {}
    })
    calls.serve(recovered, (news, from) => {
      for (const { name, position } of news) positions.hear(from, name, position)
      return {}
    })
  }

  async ask(peer: PublicKey, name: string, wanted = false): Promise<Located | undefined> {
    const { calls, positions } = this.parts
    const answer = await calls.attempt(
      peer,
      locate,
      { name, wanted },
      directoryLimits.seekTimeoutMs,
    )
    positions.hear(peer, name, answer?.position)
    if (!answer?.completeSince) return answer
    const skewMs = this.parts.network.link(peer)?.clockSkewMs ?? 0
    return { ...answer, completeSince: answer.completeSince - skewMs }
  }

  async askHome(name: string): Promise<void> {
    const home = this.parts.members.named(homeOf(name))
    if (home) await this.ask(home.key, name)
  }

  /** Asks every member, and stops waiting for the rest as soon as the agent is sighted. */
  async seek(name: string): Promise<{ home: boolean; everyone: boolean }> {
    const { members, signals, tasks } = this.parts
    const silent = new Set(members.all().map(member => member.name))
    const answers = Promise.withResolvers<void>()
    const sighting = signals.wait(
      [`sighted:${name}`],
      2 * directoryLimits.seekTimeoutMs,
      answers.promise,
    )
    tasks.detach(async () => {
      const asked = members.all().map(async member => {
        if (await this.ask(member.key, name, true)) silent.delete(member.name)
      })
      await Promise.all(asked).finally(answers.resolve)
    })
    await sighting
    return { home: !silent.has(homeOf(name)), everyone: silent.size === 0 }
  }

  isHeld(name: string): boolean {
    return this.holds.has(name)
  }

  /** Tells those who are after an agent that it can take mail here now. */
  noticed(name: string): void {
    const { positions, residents, calls, tasks, clock, scheduler } = this.parts
    const mark = this.wanted.get(name)
    const position = mark && positions.get(name)
    const resident = position && residents.get(idOf({ name, born: position.born }))
    if (!mark || !position || !resident || resident.ended || isFrozen(resident)) return
    this.wanted.delete(name)
    if (mark.until < clock.now()) return
    this.holds.set(name, (this.holds.get(name) ?? 0) + 1)
    tasks.detach(async () => {
      const tell = (seeker: PublicKey): Promise<unknown> =>
        calls.attempt(seeker, sighted, { name, position }, directoryLimits.sightingMs)
      await Promise.all([...mark.seekers].map(tell))
      const others = (this.holds.get(name) ?? 1) - 1
      if (others > 0) this.holds.set(name, others)
      else this.holds.delete(name)
      scheduler.wake(idOf(resident))
    })
  }

  /** Every peer passes on news of a new epoch once, so the old copy hears it from the first it meets. */
  private spreadRecovery(name: string): void {
    this.recoveries.keep(name)
    for (const { key } of this.parts.members.all()) this.tellRecoveries(key, [name])
  }

  linkUp(peer: PublicKey): void {
    this.tellRecoveries(peer, this.recoveries.keys())
  }

  private tellRecoveries(peer: PublicKey, names: string[]): void {
    const { positions, calls, network, tasks } = this.parts
    const link = network.link(peer)
    // A member on standby hears it from its own neighbours.
    if (names.length === 0 || !link || link.onStandby) return
    tasks.detach(async () => {
      const news = names.flatMap(name => {
        const position = positions.get(name)
        return position ? [{ name, position }] : []
      })
      await calls.attempt(peer, recovered, news)
    })
  }

  private want(name: string, seeker: PublicKey): void {
    const now = this.parts.clock.now()
    const mark = this.wanted.get(name)
    const seekers = mark && mark.until >= now ? mark.seekers : new Set<PublicKey>()
    this.wanted.delete(name)
    this.wanted.set(name, { seekers: seekers.add(seeker), until: now + directoryLimits.wantedMs })
    for (const [oldest, { until }] of this.wanted) {
      if (until >= now && this.wanted.size <= directoryLimits.wantedNames) break
      this.wanted.delete(oldest)
    }
    this.noticed(name)
  }
}
