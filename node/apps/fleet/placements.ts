// The agents that this peer has launched for a peer, and how far each has got.

import type { PublicKey } from '../../../crypto/keys.ts'
import type { Outcome } from '../../kernel/mail/reports.ts'
import { launchStored, type StoredOrder } from '../../kernel/management/launch.ts'
import { type AgentId, awaitsPeer, idOf } from '../../kernel/persistence/resident.ts'
import { endingOf } from '../../kernel/turns/failures.ts'
import type { Member } from '../../network/membership/members.ts'
import { Maps } from '../../platform/store/maps.ts'
import { Table } from '../../platform/store/table.ts'
import type { Management } from '../app-host.ts'
import { fleetLimits } from './limits.ts'
import type { PendingOrders } from './pending-orders.ts'

export interface Placement {
  name: string
  born: number
  peer: string
  peerKey: PublicKey
  launchedAt: number
  /** The schedule that it is a run of. */
  schedule?: string
  endedAt?: number
  /** Cut short. The whole is in the dock, for as long as that keeps an ended agent. */
  error?: string
}

export interface Progress {
  status: 'waiting' | 'refused' | 'running' | 'failing' | 'finished' | 'killed' | 'failed' | 'lost'
  reason?: string
}

export function launchFor(core: Management, order: StoredOrder, peer: Member): Placement {
  const agent = launchStored(core, { ...order, at: peer })
  return { ...agent, peer: peer.name, peerKey: peer.key, launchedAt: core.clock.date() }
}

export function progressOf(core: Management, placement: Placement): Progress {
  const { name, peer, peerKey, endedAt, error } = placement
  if (error === endingOf(idOf(placement), 'killed')) return { status: 'killed' }
  if (endedAt !== undefined)
    return error === undefined ? { status: 'finished' } : { status: 'failed', reason: error }
  const resident = core.residents.get(idOf(placement))
  const host = resident?.transfer?.peer ?? core.positions.get(name)?.peer
  if (host !== undefined && !core.members.get(host))
    return { status: 'lost', reason: `${core.nameOf(host)} is no longer a member.` }
  if (resident && awaitsPeer(resident)) {
    if (!core.calls.canReach(peerKey))
      return { status: 'waiting', reason: `${peer} is not connected.` }
    const { refusal } = resident
    return refusal === undefined
      ? { status: 'waiting', reason: `It is on its way to ${peer}.` }
      : { status: 'refused', reason: refusal }
  }
  if (resident?.isEvacuated)
    return { status: 'waiting', reason: `It was evacuated, and returns when ${peer} is back.` }
  const failure = core.dock.get(name)?.failure
  return failure === undefined ? { status: 'running' } : { status: 'failing', reason: failure }
}

/** It has not ended, is not lost, and is not to be killed. */
export function isGoing(
  core: Management,
  pendingOrders: PendingOrders,
  placement: Placement,
): boolean {
  return !isOver(core, placement) && pendingOrders.get(idOf(placement))?.kind !== 'kill'
}

export function isOver(core: Management, placement: Placement): boolean {
  return placement.endedAt !== undefined || progressOf(core, placement).status === 'lost'
}

export function isUnstarted({ residents }: Management, placement: Placement): boolean {
  const resident = residents.get(idOf(placement))
  return resident !== undefined && awaitsPeer(resident)
}

/** Resolves once each has left, is refused or waits for an absent peer, or else after a while. */
export async function untilPlaced(core: Management, placements: Placement[]): Promise<void> {
  const wait = (placement: Placement): Promise<boolean> => {
    const isSettled = (): boolean =>
      progressOf(core, placement).status !== 'waiting' || !core.calls.canReach(placement.peerKey)
    return core.signals.until(`resident:${idOf(placement)}`, isSettled, fleetLimits.answerMs)
  }
  await Promise.all(placements.map(wait))
}

/** Lists of placements, each with a name. An agent is in at most one. */
export class Placements {
  private readonly lists: Maps<Placement>
  private readonly listNames: Table<string>

  constructor(
    private readonly core: Management,
    private readonly pendingOrders: PendingOrders,
    kind: string,
  ) {
    this.lists = new Maps(core.store, kind)
    this.listNames = new Table(core.store, `${kind}-of`)
  }

  /** The oldest first. */
  of(list: string): Placement[] {
    const placements = this.lists.entries(list).map(([, placement]) => placement)
    return placements.sort((one, other) => one.born - other.born)
  }

  find(id: AgentId): { list: string; placement: Placement } | undefined {
    const list = this.listNames.get(id)
    const placement = list === undefined ? undefined : this.lists.get(list, id)
    return list !== undefined && placement ? { list, placement } : undefined
  }

  /** Of each peer's placements that are over, the newest `kept` stay. */
  add(list: string, placements: Placement[], kept: number): void {
    for (const placement of placements) {
      this.lists.put(list, idOf(placement), placement)
      this.listNames.put(idOf(placement), list)
    }
    const counts = new Map<string, number>()
    for (const placement of this.of(list).reverse()) {
      // A group's standing agent must stay beside its scheduled runs, or the peer would get another.
      const lane = `${placement.peerKey} ${placement.schedule === undefined}`
      const count = (counts.get(lane) ?? 0) + 1
      counts.set(lane, count)
      if (count > kept && isOver(this.core, placement)) this.drop(list, idOf(placement))
    }
  }

  /** Returns the agent's list, if it is in one. */
  hearEnd(id: AgentId, outcome: Outcome): string | undefined {
    const found = this.find(id)
    if (!found) return undefined
    const order = this.pendingOrders.get(id)
    const cause = order?.kind === 'kill' ? order.cause : undefined
    const error =
      'error' in outcome ? (cause ?? outcome.error.slice(0, fleetLimits.reasonChars)) : undefined
    this.lists.put(found.list, id, { ...found.placement, endedAt: this.core.clock.date(), error })
    return found.list
  }

  clear(list: string): void {
    for (const id of this.lists.keys(list)) this.drop(list, id)
  }

  private drop(list: string, id: AgentId): void {
    this.lists.delete(list, id)
    this.listNames.delete(id)
  }
}
