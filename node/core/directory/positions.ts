import { homeOf } from '../../../agents/formats/names.ts'
import { isNewer, type Position } from '../../../migration/position.ts'
import { retentionLimits } from '../../limits.ts'
import { Table } from '../../platform/store/table.ts'
import type { Core } from '../core.ts'
import { idOf } from '../persistence/resident.ts'
import { Retention } from '../persistence/retention.ts'
import { isDesk } from './desks.ts'

/** The newest position known for each name: the HAD's entries and the forwarding pointers alike. */
export class Positions {
  private readonly known: Table<Position>
  private readonly marks: Table<number>
  private readonly pointers: Retention

  constructor(private readonly core: Core) {
    this.known = new Table(core.store, 'position')
    this.marks = new Table(core.store, 'position-mark')
    this.pointers = new Retention(core, 'pointer', retentionLimits.pointers, (name, keptAt) =>
      this.collect(name, keptAt),
    )
  }

  /** Every agent that left or ended here after this time still has its pointer. */
  get completeSince(): number {
    return this.marks.get('forgotten') ?? 0
  }

  get(name: string): Position | undefined {
    if (!isDesk(name)) return this.known.get(name)
    const peer = this.core.members.named(homeOf(name))?.key
    return peer === undefined ? undefined : { born: 0, epoch: 0, hop: 0, peer, ended: false }
  }

  learn(name: string, position: Position | undefined): void {
    if (!position || isDesk(name)) return
    const before = this.known.get(name)
    if (!isNewer(position, before)) return
    this.known.put(name, position)
    if (before) this.core.residents.supersede(name, before, position)
    this.keepPointer(name)
    const epochBefore = before?.born === position.born ? before.epoch : 0
    if (position.epoch > epochBefore) this.core.sightings.spreadRecovery(name)
    this.core.signals.raise(`position:${name}`)
  }

  keepPointer(name: string): void {
    this.pointers.keep(name)
  }

  private collect(name: string, keptAt: number): void {
    const position = this.known.get(name)
    const isHere = position && this.core.residents.get(idOf({ name, born: position.born }))
    if (isHere || this.core.dock.get(name)) return
    this.known.delete(name)
    // A pointer's time is renewed at most once per sweep.
    this.marks.put('forgotten', keptAt + retentionLimits.sweepEveryMs)
  }
}
