// A backup carries a mark, so a store that came from one is known as such however it got here.
import { pack } from '../../../crypto/packing.ts'
import { hour, minute } from '../../limits.ts'
import type { Members } from '../../network/membership/members.ts'
import type { Clock } from '../../platform/clock.ts'
import type { Store } from '../../platform/store/store.ts'
import { Table } from '../../platform/store/table.ts'
import type { Counters } from '../base/counters.ts'
import type { Lifecycle } from '../lifecycle/lifecycle.ts'
import type { Outboxes } from '../mail/outboxes.ts'
import { deskId, gatewayOf, hadOf, userOf } from '../persistence/desks.ts'
import { idOf, type Resident } from '../persistence/resident.ts'
import type { Residents } from '../persistence/residents.ts'

export interface RestorationParts {
  store: Store
  clock: Clock
  members: Members
  counters: Counters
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

/** Names the life of the store since its last restore. Other peers learn it as they connect. */
export function incarnationOf(store: Store, now: number): string {
  const marks = new Table<number>(store, table)
  if (marks.has('backup')) marks.put('restored', now)
  return String(marks.get('restored') ?? 0)
}

/** Makes a restored store safe to run. A crash on the way leaves the mark, and it runs again. */
export async function finishRestore(parts: RestorationParts): Promise<void> {
  const { store, clock, lifecycle } = parts
  const marks = new Table<number>(store, table)
  const takenAt = marks.get('backup')
  if (takenAt === undefined) return
  const all = await residentsOf(parts)
  const elapsedMs = Math.ceil(Math.max(clock.now() - takenAt, minute))
  skipPeerNumbers(parts, elapsedMs)
  skipAgentNumbers(parts, all, elapsedMs)
  for (const resident of all) {
    if (!resident.stationary && !resident.ended)
      lifecycle.tell(idOf(resident), { kind: 'doubted', since: takenAt })
  }
  marks.delete('backup')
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
  const all = []
  for await (const resident of residents.all()) all.push(resident)
  return all
}

/** Passes over every number that this peer's name could have used in that time. */
function skipPeerNumbers(
  { members, counters, outboxes }: RestorationParts,
  elapsedMs: number,
): void {
  counters.skip(elapsedMs)
  for (const desk of [hadOf, userOf, gatewayOf]) {
    outboxes.skipSeq(deskId(desk(members.self.name)), elapsedMs * mostLettersPerMs)
  }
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
