// Makes an old store safe to run. A backup carries a mark, so a store that came from one is known as
// such however it got here. Any other learns it from a member, in `meetings.ts`.

import { pack } from '../../../crypto/packing.ts'
import { hour, minute } from '../../limits.ts'
import type { Members } from '../../network/membership/members.ts'
import type { Store } from '../../platform/store/store.ts'
import { Table } from '../../platform/store/table.ts'
import type { Counters } from '../base/counters.ts'
import type { History } from '../base/history.ts'
import type { PeerClock } from '../base/peer-clock.ts'
import type { Rivals } from '../dock/rivals.ts'
import type { Lifecycle } from '../lifecycle/lifecycle.ts'
import { originOf } from '../mail/letter.ts'
import type { Outboxes } from '../mail/outboxes.ts'
import { deskId, gatewayOf, hadOf, userOf } from '../persistence/desks.ts'
import { type AgentId, idOf, type Resident } from '../persistence/resident.ts'
import type { Residents } from '../persistence/residents.ts'

export interface RestorationParts {
  store: Store
  clock: PeerClock
  members: Members
  counters: Counters
  history: History
  rivals: Rivals
  residents: Residents
  outboxes: Outboxes
  lifecycle: Lifecycle
}

const table = 'restoration'
const mostLettersPerMs = 1000

/** The entry that a backup adds to its copy of the store. */
export function backupMark(takenAt: number): [key: string, value: Uint8Array] {
  return [`${table}/backup`, pack(takenAt)]
}

export interface Rollback {
  /** The lost history began no earlier. */
  since: number
  foundAt: number
  reason: string
  /** The start that went back, if its process was resumed from a snapshot. */
  resumed?: string
  isHandled?: boolean
}

const rollbacksIn = (store: Store): Table<Rollback> => new Table(store, table)

export function lastRollback(store: Store): Rollback | undefined {
  return rollbacksIn(store).get('rollback')
}

export function markRollback({ store }: RestorationParts, rollback: Rollback): void {
  rollbacksIn(store).put('rollback', rollback)
}

/** Says whether the store is from a backup. A crash on the way leaves the mark, and it runs again. */
export async function finishRestore(parts: RestorationParts): Promise<boolean> {
  const marks = new Table<number>(parts.store, table)
  const takenAt = marks.get('backup')
  if (takenAt === undefined) return false
  doubtAll(parts, await residentsOf(parts), { since: takenAt })
  marks.delete('backup')
  return true
}

/** The same for a peer that has run for a while before it found out. */
export async function finishRollback(parts: RestorationParts): Promise<void> {
  const { store, history, outboxes, members } = parts
  const rollback = lastRollback(store)
  if (!rollback || rollback.isHandled) return
  const { since, resumed } = rollback
  const all = await residentsOf(parts)
  doubtAll(parts, all, { since, hasRun: true })
  if (resumed !== undefined) {
    // The others' mail goes out under a new epoch.
    const stationary = all.filter(resident => resident.stationary).map(idOf)
    for (const sender of [...desksOf(members), ...stationary])
      outboxes.replaceOrigin(sender, originOf(resumed), originOf(history.start))
  }
  markRollback(parts, { ...rollback, isHandled: true })
}

function doubtAll(
  parts: RestorationParts,
  all: Resident[],
  doubt: { since: number; hasRun?: boolean },
): void {
  const { clock, counters, history, lifecycle, rivals } = parts
  const elapsedMs = Math.ceil(Math.max(clock.date() - doubt.since, minute))
  skipPeerNumbers(parts, elapsedMs)
  skipAgentNumbers(parts, all, elapsedMs)
  history.clearUnchecked()
  rivals.suspectThrough(counters.last('processes'))
  for (const resident of all) {
    if (!resident.stationary && !resident.ended)
      lifecycle.tell(idOf(resident), { kind: 'doubted', ...doubt })
  }
}

/**
 * Other peers remember the numbers of whoever had this peer's name, so it must go on above them.
 * It may hear of such a peer at any time, when two admins gave the name out apart.
 */
export async function passPredecessors(
  parts: RestorationParts,
  { predecessors, networkAgeMs }: { predecessors: number; networkAgeMs: number },
): Promise<void> {
  const marks = new Table<number>(parts.store, table)
  if (predecessors <= (marks.get('predecessors') ?? 0)) return
  // Each of them began with a margin for wrong clocks, which this one's must pass in turn.
  const totalMs = Math.ceil(networkAgeMs) + predecessors * hour
  // Skipping the same time twice would put this peer beyond where its own successor starts.
  const claimMissingMs = (mark: string): number => {
    const passedMs = marks.get(mark) ?? 0
    marks.put(mark, Math.max(totalMs, passedMs))
    return Math.max(totalMs - passedMs, 0)
  }
  // This comes before any wait, since a running peer may hand out a number at any moment.
  skipPeerNumbers(parts, claimMissingMs('passed by peer'))
  const all = await residentsOf(parts)
  skipAgentNumbers(parts, all, claimMissingMs('passed by agents'))
  marks.put('predecessors', predecessors)
}

async function residentsOf({ residents }: RestorationParts): Promise<Resident[]> {
  const ids = []
  for await (const resident of residents.all()) ids.push(idOf(resident))
  // A running peer's agents go on during the scan.
  return ids.flatMap(id => residents.get(id) ?? [])
}

function desksOf({ self }: Members): AgentId[] {
  return [hadOf, userOf, gatewayOf].map(desk => deskId(desk(self.name)))
}

/** Passes over every number that this peer's name could have used in that time. */
function skipPeerNumbers(
  { members, counters, outboxes }: RestorationParts,
  elapsedMs: number,
): void {
  counters.skip(elapsedMs)
  for (const desk of desksOf(members)) outboxes.skipSeq(desk, elapsedMs * mostLettersPerMs)
}

/** A stationary agent cannot have moved on, but its receivers remember its later letters. */
function skipAgentNumbers(
  { residents, outboxes }: RestorationParts,
  all: Resident[],
  elapsedMs: number,
): void {
  for (const resident of all.filter(({ stationary }) => stationary)) {
    const { counts } = residents.require(idOf(resident))
    outboxes.skipSeq(idOf(resident), elapsedMs * mostLettersPerMs)
    residents.patch(idOf(resident), {
      counts: { ...counts, children: counts.children + elapsedMs },
    })
  }
}
