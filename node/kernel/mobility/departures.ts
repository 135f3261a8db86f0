import type { PublicKey } from '../../../crypto/keys.ts'
import { moveLimits, second } from '../../limits.ts'
import type { Members } from '../../network/membership/members.ts'
import type { Network } from '../../network/transport/network.ts'
import type { Store } from '../../platform/store/store.ts'
import type { PeerClock } from '../base/peer-clock.ts'
import type { Sightings } from '../directory/sightings.ts'
import type { Lifecycle } from '../lifecycle/lifecycle.ts'
import type { Courier } from '../mail/courier.ts'
import {
  type AgentId,
  awaitsPeer,
  idOf,
  isReturning,
  isUnstartedChild,
  type Resident,
} from '../persistence/resident.ts'
import type { Residents } from '../persistence/residents.ts'
import type { Destination } from '../turns/agenda.ts'
import type { Scheduler } from '../turns/scheduler.ts'
import type { Transfers } from './transfers.ts'

export interface DeparturesParts {
  store: Store
  clock: PeerClock
  network: Network
  members: Members
  residents: Residents
  sightings: Sightings
  courier: Courier
  lifecycle: Lifecycle
  scheduler: Scheduler
  transfers: Transfers
}

/** A wish to leave. It lasts through the attempts of one move, and is made anew after a restart. */
interface Wish {
  peer: string
  since: number
  attempts: number
  notBefore: number
  lingersUntil?: number
}

const recheckMs = 5 * second

/** Decides when an agent that wants to leave is frozen, and what follows if its move fails. */
export class Departures {
  private readonly wishes = new Map<AgentId, Wish>()
  /** Those who wait for a link to a peer, or for one of its transfers to end. */
  private readonly queues = new Map<PublicKey, Set<AgentId>>()
  /** Those who were launched for, or return to, a peer that is off or has refused them. They never give up. */
  private readonly patient = new Map<PublicKey, Set<AgentId>>()
  /** For each owner and peer whose budget has refused a child. Its siblings need not ask too. */
  private readonly pauses = new Map<string, { until: number; lengthMs: number }>()
  private readonly watchers = new Map<AgentId, (reason: string) => void>()

  constructor(private readonly parts: DeparturesParts) {}

  get waitingCount(): number {
    return [...this.queues.values()].reduce((sum, queue) => sum + queue.size, 0)
  }

  isWaiting(id: AgentId): boolean {
    return this.wishes.has(id)
  }

  /** Starts the transfer if the time has come. Otherwise returns when to look again at the latest. */
  consider(resident: Resident, { peer, timeoutMs }: Destination): number | undefined {
    const { members, network, transfers, courier, sightings, clock } = this.parts
    const id = idOf(resident)
    const now = clock.now()
    const member = awaitsPeer(resident) ? members.get(resident.postedTo ?? '') : members.named(peer)
    if (!member) return this.fail(resident, `No peer is named ${JSON.stringify(peer)}.`)
    if (resident.stationary) return this.fail(resident, `${resident.name} belongs to its peer.`)
    if (isOutOfHops(resident)) {
      return this.fail(
        resident,
        `It has made all its ${resident.maxHops} hops. \`are renew\` allows more.`,
      )
    }
    const earlier = this.wishes.get(id)
    const wish =
      earlier?.peer === peer ? earlier : { peer, since: now, attempts: 0, notBefore: now }
    this.wishes.set(id, wish)
    const link = network.link(member.key)
    if (isPatient(resident) && (!link || now < wish.notBefore)) {
      this.patient.set(member.key, (this.patient.get(member.key) ?? new Set()).add(id))
      return link && wish.notBefore
    }
    if (now < wish.notBefore) return wish.notBefore
    const pause = isUnstartedChild(resident) && this.pauses.get(`${resident.owner} ${peer}`)
    if (pause && now < pause.until) {
      wish.since = pause.until
      return pause.until
    }

    if (!link || !transfers.hasRoom(member.key)) {
      // A long queue that moves is no reason to give up.
      const deadline =
        Math.max(wish.since, link ? transfers.lastHeardFrom(member.key) : 0) + timeoutMs
      const trouble = link ? 'did not answer' : 'was not connected'
      if (now >= deadline)
        return this.fail(resident, `${member.name} ${trouble} for ${timeoutMs} ms.`)
      this.queues.set(member.key, (this.queues.get(member.key) ?? new Set()).add(id))
      return Math.min(deadline, now + recheckMs)
    }
    // Mail is not confirmed to a frozen agent, nor delivered to one.
    wish.lingersUntil ??= now + moveLimits.lingerMs
    if (now < wish.lingersUntil && (courier.isBusy(id) || sightings.isHeld(resident.name))) {
      this.callNext(member.key)
      return wish.lingersUntil
    }
    wish.attempts++
    transfers.begin(id, member.key, link.incarnation, timeoutMs)
    return undefined
  }

  /** The agent has been thawed after a transfer that did not happen. */
  returned(id: AgentId, reason: string, isTransient: boolean, waitMs?: number): void {
    const resident = this.parts.residents.require(id)
    const wish = this.wishes.get(id)
    if (waitMs !== undefined && isUnstartedChild(resident))
      this.awaitBudget(resident, reason, waitMs)
    else if (!isTransient || (wish?.attempts ?? 0) >= moveLimits.attempts)
      this.fail(resident, reason)
    else if (wish)
      wish.notBefore = this.parts.clock.now() + moveLimits.retryMs * 2 ** (wish.attempts - 1)
  }

  /** Calls back with the reason if the agent's ordered move fails. Returns the way to stop watching. */
  watchOrderedMove(id: AgentId, onFailure: (reason: string) => void): () => void {
    this.watchers.set(id, onFailure)
    return () => this.watchers.get(id) === onFailure && this.watchers.delete(id)
  }

  forget(id: AgentId): void {
    const wish = this.wishes.get(id)
    const member = wish && this.parts.members.named(wish.peer)
    this.wishes.delete(id)
    if (member)
      for (const waiting of [this.queues, this.patient]) waiting.get(member.key)?.delete(id)
  }

  /** Offers an agent that its peer has refused once more, without the rest of its pause. */
  hurry(id: AgentId): void {
    const { residents, lifecycle } = this.parts
    if (residents.get(id)?.refusal !== undefined) lifecycle.tell(id, { kind: 'placementRetried' })
  }

  /** Those who wait for a peer that is no longer a member can stop. */
  membersChanged(): void {
    for (const [peer, waiting] of this.patient) {
      if (this.parts.members.get(peer)) continue
      for (const id of waiting) this.parts.scheduler.wake(id)
      this.patient.delete(peer)
    }
  }

  /** There is room for one more transfer to the peer. */
  callNext(peer: PublicKey): void {
    const [next] = this.queues.get(peer) ?? []
    if (next === undefined) return
    this.queues.get(peer)?.delete(next)
    this.parts.scheduler.wake(next)
  }

  linkUp(peer: PublicKey): void {
    for (const id of this.queues.get(peer) ?? []) this.parts.scheduler.wake(id)
    this.queues.delete(peer)
    for (const id of [...(this.patient.get(peer) ?? [])]) {
      this.forget(id)
      this.parts.scheduler.wake(id)
    }
  }

  private fail(resident: Resident, reason: string): undefined {
    const { lifecycle, store } = this.parts
    const id = idOf(resident)
    if (isPatient(resident)) return this.postpone(resident, reason)
    lifecycle.tell(id, { kind: 'moveFailed', reason })
    if (resident.detour !== undefined) store.afterCommit(() => this.watchers.get(id)?.(reason))
    return undefined
  }

  /** A child has no `onMoveFailed` to try again from, so it waits as it would for a turn. */
  private awaitBudget(resident: Resident, reason: string, waitMs: number): void {
    const { lifecycle, clock } = this.parts
    const { leastMs, longestMs } = moveLimits.budgetRetry
    const id = idOf(resident)
    const now = clock.now()
    this.wishes.delete(id)
    if (resident.refusal === undefined) lifecycle.tell(id, { kind: 'placementRefused', reason })
    for (const [key, { until }] of this.pauses) if (until < now - longestMs) this.pauses.delete(key)
    const key = `${resident.owner} ${resident.detour}`
    const last = this.pauses.get(key)
    if (last && now < last.until) return
    // No one can say when the owner's other agents will make room, so that pause doubles.
    const lengthMs = Math.min(Math.max(waitMs || 2 * (last?.lengthMs ?? 0), leastMs), longestMs)
    this.pauses.set(key, { until: now + lengthMs, lengthMs })
  }

  /** It must not start at the wrong peer, so it waits for as long as the right one is a member. */
  private postpone(resident: Resident, reason: string): undefined {
    const { members, lifecycle, clock } = this.parts
    const id = idOf(resident)
    const { name, postedTo = '', detour: peer = members.ever(postedTo)?.name ?? '' } = resident
    if (!members.get(postedTo) && awaitsPeer(resident)) {
      const error = `${name} never started: ${peer} is no longer a member.`
      lifecycle.tell(id, { kind: 'finished', outcome: { error } })
      return undefined
    }
    if (awaitsPeer(resident)) lifecycle.tell(id, { kind: 'placementRefused', reason })
    else this.parts.scheduler.wake(id)
    const { firstMs, longestMs } = moveLimits.placementRetry
    const attempts = this.wishes.get(id)?.attempts ?? 0
    const notBefore = clock.now() + Math.min(firstMs * 2 ** attempts, longestMs)
    this.wishes.set(id, { peer, since: notBefore, attempts, notBefore })
    return undefined
  }
}

function isPatient(resident: Resident): boolean {
  return awaitsPeer(resident) || isReturning(resident)
}

/** A move that a person ordered is never refused for this, or no peer could send its guests away. */
function isOutOfHops(resident: Resident): boolean {
  const { detour, inheritedHops, hop, maxHops = Infinity } = resident
  if (isReturning(resident)) return false
  return (detour === undefined || isUnstartedChild(resident)) && inheritedHops + hop >= maxHops
}
