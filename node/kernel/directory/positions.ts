import { homeOf } from '../../../agents/formats/names.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import { isNewer, type Position } from '../../../migration/position.ts'
import { retentionLimits } from '../../limits.ts'
import type { Members } from '../../network/membership/members.ts'
import { Table } from '../../platform/store/table.ts'
import type { Audit } from '../base/audit.ts'
import { Hook } from '../base/hook.ts'
import type { RetentionParts } from '../base/retention.ts'
import { Retention } from '../base/retention.ts'
import type { Signals } from '../base/signals.ts'
import { isDesk } from '../persistence/desks.ts'
import { idOf } from '../persistence/resident.ts'
import type { Residents } from '../persistence/residents.ts'
import { openLog, UnknownMember } from '../security/custody.ts'

export interface PositionsParts extends RetentionParts {
  members: Members
  audit: Audit
  signals: Signals
  residents: Residents
  dock: { get(name: string): object | undefined }
  nameOf(peer: PublicKey): string
}

/** The newest position known for each name: the HAD's entries and the forwarding pointers alike. */
export class Positions {
  /** Fires in the write that stores a newer position. */
  readonly learned = new Hook<[name: string, position: Position, before: Position | undefined]>()
  private readonly known: Table<Position>
  private readonly marks: Table<number>
  private readonly pointers: Retention

  constructor(private readonly parts: PositionsParts) {
    this.known = new Table(parts.store, 'position')
    this.marks = new Table(parts.store, 'position-mark')
    this.pointers = new Retention(parts, 'pointer', retentionLimits.pointers, (name, keptAt) =>
      this.collect(name, keptAt),
    )
  }

  /** Every agent that left or ended here after this date still has its pointer. */
  get completeSince(): number {
    const forgotten = this.marks.get('forgotten')
    return forgotten === undefined ? 0 : this.parts.clock.toDate(forgotten)
  }

  get(name: string): Position | undefined {
    if (!isDesk(name)) return this.known.get(name)
    const peer = this.parts.members.named(homeOf(name))?.key
    return peer === undefined
      ? undefined
      : { born: 0, epoch: 0, hop: 0, peer, ended: false, log: [] }
  }

  async *names(): AsyncIterable<string> {
    for await (const [name] of this.known.entries()) yield name
  }

  /** Takes another peer's word only as far as the travel log bears it out. Returns whether it does. */
  hear(from: PublicKey, name: string, position: Position | undefined): boolean {
    if (!position || isDesk(name)) return false
    try {
      const proven = openLog(this.parts.members, position.log)
      const isSame = !isNewer(position, proven.position) && !isNewer(proven.position, position)
      if (proven.name !== name || proven.position.peer !== position.peer || !isSame) {
        throw new Rejection('The travel log shows another position.')
      }
    } catch (error) {
      if (!(error instanceof Rejection)) throw error
      const kind = error instanceof UnknownMember ? 'refusal' : 'tampering'
      const reason = `Refused a position. ${error.message}`
      this.parts.audit.record({ kind, peer: this.parts.nameOf(from), agent: name, reason })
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
    this.parts.signals.raise(`position:${name}`)
  }

  keepPointer(name: string): void {
    this.pointers.keep(name)
  }

  private collect(name: string, keptAt: number): void {
    const position = this.known.get(name)
    const isHere = position && this.parts.residents.get(idOf({ name, born: position.born }))
    if (isHere || this.parts.dock.get(name)) return
    this.known.delete(name)
    // A pointer's time is renewed at most once per sweep.
    this.marks.put('forgotten', keptAt + retentionLimits.sweepEveryMs)
  }
}
