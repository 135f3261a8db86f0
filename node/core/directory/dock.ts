import { homeOf } from '../../../agents/formats/names.ts'
import type { Encoded } from '../../../agents/formats/turn.ts'
import type { Signed } from '../../../crypto/signed.ts'
import { signedTravelEntry } from '../../../crypto/travel-log.ts'
import type { Position } from '../../../migration/position.ts'
import { retentionLimits } from '../../limits.ts'
import { Maps } from '../../platform/store/maps.ts'
import { keyOf, Table } from '../../platform/store/table.ts'
import type { Core } from '../core.ts'
import type { Letter, Sender } from '../mail/letter.ts'
import { Retention } from '../persistence/retention.ts'
import { isDesk } from './desks.ts'
import { Journal } from './journal.ts'
import type { Outcome, Report } from './reports.ts'

export interface Docked {
  name: string
  born: number
  /** The highest epoch that this home has granted. */
  epoch: number
  /** The duplicate filter for the agent's reports. It lasts as long as this record does. */
  heard: { epoch: number; seq: number }
  /** Event ids go on from those of the name's earlier bearers, so that a script misses none. */
  eventsBefore: number
  failure?: string
  endedAt?: number
}

export interface LogLine {
  at: number
  peer: string
  level: 'info' | 'error'
  text: string
}

/** The Home Agent Dock: the registry of the agents born here, and all that they have sent home. */
export class Dock {
  readonly events: Journal<{ value: Encoded }>
  readonly logs: Journal<LogLine>
  readonly outcomes: Table<Outcome>
  private readonly records: Table<Docked>
  private readonly trails: Maps<Signed>
  private readonly heardFromPeers: Table<number>
  private readonly ended: Retention

  constructor(private readonly core: Core) {
    const { store } = core
    const { events, logLines, endedAgents } = retentionLimits
    this.events = new Journal(store, 'event', events, event => event.value.length + 32)
    this.logs = new Journal(store, 'log', logLines, line => line.text.length + 64)
    this.outcomes = new Table(store, 'outcome')
    this.records = new Table(store, 'docked')
    this.trails = new Maps(store, 'trail')
    this.heardFromPeers = new Table(store, 'heard-from-peer')
    this.ended = new Retention(core, 'ended', endedAgents, name => this.forget(name))
  }

  get(name: string): Docked | undefined {
    return this.records.get(name)
  }

  async *all(): AsyncIterable<Docked> {
    for await (const [, docked] of this.records.entries()) yield docked
  }

  /** Returns undefined if the name has since passed to a later agent. */
  register(name: string, born: number): Docked | undefined {
    const before = this.get(name)
    if (before && before.born >= born) return before.born === born ? before : undefined
    const eventsBefore = this.events.lastId(name) ?? before?.eventsBefore ?? 0
    if (before) this.forget(name)
    const docked = { name, born, epoch: 0, heard: { epoch: 0, seq: 0 }, eventsBefore }
    this.records.put(name, docked)
    return docked
  }

  /** No two copies are ever given the same epoch. */
  grantEpoch(name: string, above: number): number {
    const docked = this.records.require(name)
    const epoch = Math.max(docked.epoch, docked.heard.epoch, above) + 1
    this.records.put(name, { ...docked, epoch, failure: undefined })
    return epoch
  }

  /** The signed travel-log entries that are still kept, in the order of the journey. */
  trail(name: string): Signed[] {
    const byHop = this.trails.entries(name).sort(([one], [other]) => (one < other ? -1 : 1))
    return byHop.map(([, entry]) => entry)
  }

  receive(sender: Sender, letters: Letter[]): void {
    if (isDesk(sender.name)) this.hearPeer(sender, letters)
    else if (homeOf(sender.name) === this.core.members.self.name) this.hearAgent(sender, letters)
  }

  private hearPeer(sender: Sender, letters: Letter[]): void {
    for (const { seq, report } of letters) {
      if (seq <= (this.heardFromPeers.get(sender.name) ?? 0)) continue
      this.heardFromPeers.put(sender.name, seq)
      if (report?.kind === 'moved') this.noteMove(report.name, report.position, report.entry)
    }
  }

  private noteMove(name: string, position: Position, entry: Signed | undefined): void {
    const { positions, members } = this.core
    if (homeOf(name) !== members.self.name) return
    positions.learn(name, position)
    // A late report must not bring back the record of an agent that is long over.
    if (!this.get(name) && positions.get(name)?.ended) return
    if (!this.register(name, position.born) || !entry) return
    const { epoch, hop } = signedTravelEntry.read(entry)
    this.trails.put(name, keyOf(epoch, hop), entry)
    const oldest = this.trails.first(name)
    if (oldest && this.trails.size(name) > retentionLimits.traceEntries) {
      this.trails.delete(name, oldest.key)
    }
  }

  private hearAgent({ name, born, epoch }: Sender, letters: Letter[]): void {
    let docked = this.register(name, born)
    const known = this.core.positions.get(name)
    if (!docked || epoch < docked.heard.epoch || (known?.born === born && epoch < known.epoch))
      return
    for (const { seq, report } of letters) {
      const isRepeat: boolean = epoch === docked.heard.epoch && seq <= docked.heard.seq
      if (isRepeat || !report || docked.endedAt !== undefined) continue
      docked = { ...docked, ...this.file(docked, report), heard: { epoch, seq } }
    }
    this.records.put(name, docked)
    this.core.signals.raise(`dock:${name}`)
  }

  private file({ name, born, eventsBefore }: Docked, report: Report): Partial<Docked> | undefined {
    const { checkpoints, positions, members, clock } = this.core
    switch (report.kind) {
      case 'event':
        this.events.append(name, { value: report.value }, eventsBefore)
        return undefined
      case 'log': {
        const { at, peer, level } = report
        for (const text of report.lines) this.logs.append(name, { at, peer, level, text })
        return undefined
      }
      case 'checkpoint': {
        // A child's host may be lost before its own report of the birth has left.
        const { epoch, hop } = report.label
        const peer = members.named(report.label.peer)?.key
        if (peer) positions.learn(name, { born, epoch, hop, peer, ended: false })
        checkpoints.receive(name, report)
        return undefined
      }
      case 'failure':
        return { failure: report.error }
      case 'end':
        this.outcomes.put(name, report.outcome)
        positions.learn(name, report.position)
        this.ended.keep(name)
        checkpoints.clear(name)
        return { failure: undefined, endedAt: clock.now() }
      case 'moved':
        return undefined
    }
  }

  private forget(name: string): void {
    for (const part of [this.events, this.logs, this.trails, this.core.checkpoints])
      part.clear(name)
    this.outcomes.delete(name)
    this.records.delete(name)
    this.ended.spare(name)
    this.core.positions.keepPointer(name)
  }
}
