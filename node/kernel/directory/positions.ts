import { homeOf } from '../../../agents/formats/names.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import { isNewer, type Position } from '../../../migration/position.ts'
import { retentionLimits } from '../../limits.ts'
import { Table } from '../../platform/store/table.ts'
import { Hook } from '../base/hook.ts'
import { Retention } from '../base/retention.ts'
import type { Kernel } from '../kernel.ts'
import { isDesk } from '../persistence/desks.ts'
import { idOf } from '../persistence/resident.ts'
import { openLog, UnknownMember } from '../security/custody.ts'

/** The newest position known for each name: the HAD's entries and the forwarding pointers alike. */
export class Positions {
  /** Fires in the write that stores a newer position. */
  readonly learned = new Hook<[name: string, position: Position, before: Position | undefined]>()
  private readonly known: Table<Position>
  private readonly marks: Table<number>
  private readonly pointers: Retention

  constructor(private readonly core: Kernel) {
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
    return peer === undefined
      ? undefined
      : { born: 0, epoch: 0, hop: 0, peer, ended: false, log: [] }
  }

  /** Takes another peer's word only as far as the travel log bears it out. Returns whether it does. */
  hear(from: PublicKey, name: string, position: Position | undefined): boolean {
    if (!position || isDesk(name)) return false
    try {
      const proven = openLog(this.core.members, position.log)
      const isSame = !isNewer(position, proven.position) && !isNewer(proven.position, position)
      if (proven.name !== name || proven.position.peer !== position.peer || !isSame) {
        throw new Rejection('The travel log shows another position.')
      }
    } catch (error) {
      if (!(error instanceof Rejection)) throw error
      const kind = error instanceof UnknownMember ? 'refusal' : 'tampering'
      const reason = `Refused a position. ${error.message}`
      this.core.audit.record({ kind, peer: this.core.nameOf(from), agent: name, reason })
      return false
    }
    this.learn(name, position)
    return true
  }

  /** For a position that this peer has made or checked itself. */
  learn(name: string, position: Position): void {
    const before = this.known.get(name)
    if (!isNewer(position, before)) return
    this.known.put(name, position)
    this.keepPointer(name)
    this.learned.emit(name, position, before)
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
