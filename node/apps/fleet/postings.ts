// The agents that this peer has launched for a peer, and how far each has got.

import type { PublicKey } from '../../../crypto/keys.ts'
import type { Outcome } from '../../kernel/directory/reports.ts'
import type { Kernel } from '../../kernel/kernel.ts'
import { endingOf } from '../../kernel/management/aftermath.ts'
import { launchStored, type StoredOrder } from '../../kernel/management/birth.ts'
import { type AgentId, awaitsPeer, idOf } from '../../kernel/persistence/resident.ts'
import { fleetLimits } from '../../limits.ts'
import type { Member } from '../../network/membership/members.ts'
import { Maps } from '../../platform/store/maps.ts'
import { Table } from '../../platform/store/table.ts'
import type { Errands } from './errands.ts'

export interface Posting {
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

export function post(core: Kernel, order: StoredOrder, peer: Member): Posting {
  const agent = launchStored(core, { ...order, at: peer })
  return { ...agent, peer: peer.name, peerKey: peer.key, launchedAt: core.clock.now() }
}

export function progressOf(core: Kernel, posting: Posting): Progress {
  const { name, peer, peerKey, endedAt, error } = posting
  if (error === endingOf(idOf(posting), 'killed')) return { status: 'killed' }
  if (endedAt !== undefined)
    return error === undefined ? { status: 'finished' } : { status: 'failed', reason: error }
  const resident = core.residents.get(idOf(posting))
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
  const failure = core.dock.get(name)?.failure
  return failure === undefined ? { status: 'running' } : { status: 'failing', reason: failure }
}

/** It has not ended, is not lost, and is not to be killed. */
export function isGoing(core: Kernel, errands: Errands, posting: Posting): boolean {
  return !isOver(core, posting) && errands.get(idOf(posting))?.kind !== 'kill'
}

export function isOver(core: Kernel, posting: Posting): boolean {
  return posting.endedAt !== undefined || progressOf(core, posting).status === 'lost'
}

export function isUnstarted({ residents }: Kernel, posting: Posting): boolean {
  const resident = residents.get(idOf(posting))
  return resident !== undefined && awaitsPeer(resident)
}

/** Resolves once each has left, is refused or waits for an absent peer, or else after a while. */
export async function untilPosted(core: Kernel, postings: Posting[]): Promise<void> {
  const wait = (posting: Posting): Promise<boolean> => {
    const isSettled = (): boolean =>
      progressOf(core, posting).status !== 'waiting' || !core.calls.canReach(posting.peerKey)
    return core.signals.until(`resident:${idOf(posting)}`, isSettled, fleetLimits.answerMs)
  }
  await Promise.all(postings.map(wait))
}

/** Lists of postings, each with a name. An agent is in at most one. */
export class Postings {
  private readonly lists: Maps<Posting>
  private readonly listNames: Table<string>

  constructor(
    private readonly core: Kernel,
    private readonly errands: Errands,
    kind: string,
  ) {
    this.lists = new Maps(core.store, kind)
    this.listNames = new Table(core.store, `${kind}-of`)
  }

  /** The oldest first. */
  of(list: string): Posting[] {
    const postings = this.lists.entries(list).map(([, posting]) => posting)
    return postings.sort((one, other) => one.born - other.born)
  }

  find(id: AgentId): { list: string; posting: Posting } | undefined {
    const list = this.listNames.get(id)
    const posting = list === undefined ? undefined : this.lists.get(list, id)
    return list !== undefined && posting ? { list, posting } : undefined
  }

  /** Of each peer's postings that are over, the newest `kept` stay. */
  add(list: string, postings: Posting[], kept: number): void {
    for (const posting of postings) {
      this.lists.put(list, idOf(posting), posting)
      this.listNames.put(idOf(posting), list)
    }
    const counts = new Map<string, number>()
    for (const posting of this.of(list).reverse()) {
      // A group's standing agent must stay beside its scheduled runs, or the peer would get another.
      const lane = `${posting.peerKey} ${posting.schedule === undefined}`
      const count = (counts.get(lane) ?? 0) + 1
      counts.set(lane, count)
      if (count > kept && isOver(this.core, posting)) this.drop(list, idOf(posting))
    }
  }

  /** Returns the agent's list, if it is in one. */
  hearEnd(id: AgentId, outcome: Outcome): string | undefined {
    const found = this.find(id)
    if (!found) return undefined
    const errand = this.errands.get(id)
    const cause = errand?.kind === 'kill' ? errand.cause : undefined
    const error =
      'error' in outcome ? (cause ?? outcome.error.slice(0, fleetLimits.reasonChars)) : undefined
    this.lists.put(found.list, id, { ...found.posting, endedAt: this.core.clock.now(), error })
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
