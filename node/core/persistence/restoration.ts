// A backup carries a mark, so a store that came from one is known as such however it got here.
import { pack } from '../../../crypto/packing.ts'
import { minute } from '../../limits.ts'
import type { Store } from '../../platform/store/store.ts'
import { Table } from '../../platform/store/table.ts'
import type { Core } from '../core.ts'
import { deskId, hadOf, userOf } from '../directory/desks.ts'
import { idOf } from './resident.ts'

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
export async function finishRestore(core: Core): Promise<void> {
  const { store, clock, members, residents, counters, outboxes, recovery } = core
  const marks = new Table<number>(store, table)
  const takenAt = marks.get('backup')
  if (takenAt === undefined) return
  const elapsedMs = Math.ceil(Math.max(clock.now() - takenAt, minute))
  const letters = elapsedMs * mostLettersPerMs
  const all = []
  for await (const resident of residents.all()) all.push(resident)
  counters.skip(elapsedMs)
  for (const desk of [hadOf, userOf]) outboxes.skipSeq(deskId(desk(members.self.name)), letters)
  for (const resident of all) {
    const id = idOf(resident)
    // A stationary agent cannot have moved on, but its receivers remember its later letters.
    if (resident.stationary) {
      outboxes.skipSeq(id, letters)
      const { counts } = resident
      residents.patch(id, { counts: { ...counts, children: counts.children + elapsedMs } })
    } else if (!resident.ended) recovery.hold(id, takenAt)
  }
  marks.delete('backup')
}
