// How a peer finds out that its disk has gone back in time. Each start draws an id and is chained to
// the one before, and each write is numbered. Frames carry both as a stamp. Members keep the last
// stamp that they got, and show it when they next meet the peer: one that the chain lacks comes from
// a history that this disk has lost.
import { createHmac, timingSafeEqual } from 'node:crypto'
import type { PublicKey } from '../../../crypto/keys.ts'
import { pack, unpackTrusted } from '../../../crypto/packing.ts'
import { historyLimits } from '../../limits.ts'
import type { Clock } from '../../platform/clock.ts'
import { Maps } from '../../platform/store/maps.ts'
import type { Store } from '../../platform/store/store.ts'
import { Table } from '../../platform/store/table.ts'
import { Counters } from './counters.ts'

export interface HistoryParts {
  store: Store
  clock: Clock
  /** Known to this peer alone, and the same at each start. With it no member can forge a stamp. */
  secret: Uint8Array
  /** A short id that no start of any peer has had. */
  drawId(): string
}

/** The last write of one start. Writes are numbered through all starts. */
interface Start {
  id: string
  write: number
  at: number
}

/** What a stamp says of the moment when it was made. */
export interface Moment {
  start: string
  write: number
  processes: number
  transfers: number
}

interface Acquaintance {
  /** The last that it has sent. */
  stamp?: Uint8Array
  /** When it last showed a stamp, and so knew of no other history than this. */
  metAt?: number
}

/** The write's number stands first and in the clear, so that a member can keep the newest stamp. */
const writeBytes = 6
const sealBytes = 16

export class History {
  private readonly counters: Counters
  private readonly head: Table<Start>
  private readonly chain: Maps<Start>
  /** Starts on branches that this peer has already recovered from. */
  private readonly lost: Maps<true>
  private readonly acquaintances: Table<Acquaintance>
  private readonly marks: Table<number | string>
  private present: Start
  private lastStamp: { moment: Moment; bytes: Uint8Array } | undefined
  /** For each member, the write of the last stamp that was made for it in this start. */
  private readonly told = new Map<PublicKey, number>()
  private readonly heard = new Map<PublicKey, Uint8Array>()
  private readonly unsaved = new Set<PublicKey>()
  /** The members that have shown what they know since this process began. */
  private readonly met = new Set<PublicKey>()

  constructor(private readonly parts: HistoryParts) {
    const { store, clock } = parts
    this.counters = new Counters(store)
    this.head = new Table(store, 'start')
    this.chain = new Maps(store, 'earlier-start')
    this.lost = new Maps(store, 'lost-start')
    this.acquaintances = new Table(store, 'acquaintance')
    this.marks = new Table(store, 'restoration')
    const before = this.head.get('')
    this.present = this.follow(before)
    const gapMs = before ? Math.ceil(Math.abs(clock.now() - before.at)) : 0
    this.marks.put('unchecked', this.uncheckedMs + gapMs)
    if (this.marks.has('backup')) this.marks.put('restored', this.start)
    store.beforeWrite = () => this.record()
  }

  get start(): string {
    return this.present.id
  }

  /** Changes when the peer has gone back in time, and so may have forgotten its promises. */
  get incarnation(): string {
    return String(this.marks.get('restored') ?? 0)
  }

  /** For a frame that waits until the writes so far are on disk. */
  stampFor(peer: PublicKey): Uint8Array {
    const moment = {
      start: this.start,
      write: this.present.write + Number(this.parts.store.hasOpenWrites),
      processes: this.counters.last('processes'),
      transfers: this.counters.last('transfers'),
    }
    this.told.set(peer, Math.max(moment.write, this.told.get(peer) ?? 0))
    const last = this.lastStamp
    const isSame =
      last?.moment.write === moment.write &&
      last.moment.processes === moment.processes &&
      last.moment.transfers === moment.transfers
    if (isSame) return last.bytes
    this.lastStamp = { moment, bytes: this.encode(moment) }
    return this.lastStamp.bytes
  }

  /** It is stored with the next write, which is the first that can rest on the frame. */
  hear(peer: PublicKey, stamp: Uint8Array | undefined): void {
    if (!stamp || stamp.length < writeBytes || stamp.length > historyLimits.stampBytes) return
    const before = this.heard.get(peer)
    // The two channels of a link keep no common order.
    if (before && writeOf(before) > writeOf(stamp)) return
    this.heard.set(peer, Buffer.from(stamp))
    this.unsaved.add(peer)
  }

  /** What to show that member when they meet. */
  stampOf(peer: PublicKey): Uint8Array | undefined {
    return this.heard.get(peer) ?? this.acquaintances.get(peer)?.stamp
  }

  /** Returns the moment of a stamp that this peer made in a history which it has lost. */
  lostMomentIn(peer: PublicKey, stamp: Uint8Array | undefined): Moment | undefined {
    const moment = stamp && this.decode(stamp)
    if (!moment) return undefined
    // A process that is resumed from a snapshot keeps its id, and its writes soon overtake the lost ones.
    const last =
      moment.start === this.start
        ? this.told.get(peer)
        : (this.chain.get('', moment.start)?.write ?? this.marks.get('unchained'))
    return moment.write > Number(last ?? -1) ? moment : undefined
  }

  /** No history that this member could know of can have branched off before this time. */
  agreedUntil(peer: PublicKey): number {
    const { metAt = 0 } = this.acquaintances.get(peer) ?? {}
    const ends = this.chain.entries('').map(([, { at }]) => at)
    const later = ends.filter(at => at >= metAt)
    return later.length > 0 ? Math.min(...later) : metAt || this.present.at
  }

  /** The member's next stamp replaces the last, whatever its number: it may have gone back itself. */
  noteMet(peer: PublicKey): void {
    this.acquaintances.put(peer, { stamp: this.stampOf(peer), metAt: this.parts.clock.now() })
    this.heard.delete(peer)
    this.unsaved.delete(peer)
    this.met.add(peer)
  }

  hasMet(peer: PublicKey): boolean {
    return this.met.has(peer)
  }

  /** How long the peer has been off since every member last agreed. A lost history may fill that time. */
  get uncheckedMs(): number {
    return Number(this.marks.get('unchecked') ?? 0)
  }

  clearUnchecked(): void {
    if (this.uncheckedMs > 0) this.marks.put('unchecked', 0)
  }

  /** Returns false if that start was known to be lost. */
  noteLost({ start }: Moment): boolean {
    if (this.lost.get('', start)) return false
    this.lost.put('', start, true, this.present.write)
    if (this.lost.size('') > historyLimits.starts)
      this.lost.delete('', this.lost.first('')?.key ?? '')
    return true
  }

  /** Goes on as a new start and a new incarnation. */
  beginAnew(): void {
    // Stamps may have been made for the write that is still open.
    this.present = this.follow({ ...this.present, write: this.present.write + 1 })
    this.marks.put('restored', this.start)
  }

  private follow(before: Start | undefined): Start {
    if (before) this.chain.put('', before.id, before, before.write)
    const oldest = this.chain.size('') > historyLimits.starts && this.chain.first('')
    if (oldest) {
      this.chain.delete('', oldest.key)
      this.marks.put('unchained', oldest.rank)
    }
    this.told.clear()
    this.lastStamp = undefined
    return { id: this.parts.drawId(), write: before?.write ?? 0, at: this.parts.clock.now() }
  }

  private record(): void {
    this.present = { id: this.start, write: this.present.write + 1, at: this.parts.clock.now() }
    this.head.put('', this.present)
    for (const peer of this.unsaved)
      this.acquaintances.put(peer, { ...this.acquaintances.get(peer), stamp: this.heard.get(peer) })
    this.unsaved.clear()
  }

  private encode({ start, write, processes, transfers }: Moment): Uint8Array {
    const body = Buffer.concat([Buffer.alloc(writeBytes), pack([start, processes, transfers])])
    body.writeUIntBE(write, 0, writeBytes)
    return Buffer.concat([body, this.sealOf(body)])
  }

  private decode(stamp: Uint8Array): Moment | undefined {
    const body = stamp.subarray(0, -sealBytes)
    const isOurs =
      body.length > writeBytes && timingSafeEqual(stamp.subarray(-sealBytes), this.sealOf(body))
    if (!isOurs) return undefined
    const fields = unpackTrusted(body.subarray(writeBytes)) as [string, number, number]
    const [start, processes, transfers] = fields
    return { start, write: writeOf(stamp), processes, transfers }
  }

  private sealOf(body: Uint8Array): Uint8Array {
    return createHmac('sha256', this.parts.secret).update(body).digest().subarray(0, sealBytes)
  }
}

function writeOf(stamp: Uint8Array): number {
  return Buffer.from(stamp.subarray(0, writeBytes)).readUIntBE(0, writeBytes)
}
