import { homeOf } from '../../../agents/formats/names.ts'
import type { Encoded } from '../../../agents/formats/turn.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import { isNewer, type Position } from '../../../migration/position.ts'
import { retentionLimits } from '../../limits.ts'
import type { Members } from '../../network/membership/members.ts'
import { Table } from '../../platform/store/table.ts'
import { Hook } from '../base/hook.ts'
import { Journal } from '../base/journal.ts'
import type { RetentionParts } from '../base/retention.ts'
import type { Signals } from '../base/signals.ts'
import type { Positions } from '../directory/positions.ts'
import { admit, type Taken, takenAfter } from '../mail/filter.ts'
import type { Letter, Sender } from '../mail/letter.ts'
import { hashOfOutcome, type Outcome, type Report, type Timeline } from '../mail/reports.ts'
import { isDesk } from '../persistence/desks.ts'
import { type AgentId, idOf } from '../persistence/resident.ts'
import type { Visited } from '../persistence/visited.ts'
import { lastOf } from '../security/custody.ts'
import type { Checkpoints } from './checkpoints.ts'
import { EndedAgents } from './ended-agents.ts'
import type { Notices } from './notices.ts'
import type { Rivals } from './rivals.ts'
import type { Supervision } from './supervision.ts'
import { Trails, type TrailsParts } from './trails.ts'

export interface DockParts extends RetentionParts, TrailsParts {
  members: Members
  signals: Signals
  checkpoints: Checkpoints
  positions: Positions
  notices: Notices
  supervision: Supervision
  builtIns: { includes(born: number): boolean }
  rivals: Rivals
}

export interface Docked {
  name: string
  born: number
  /** The highest epoch that this home has granted. */
  epoch: number
  /** The duplicate filter for the agent's reports. It lasts as long as this record does. */
  heard: Taken | { epoch: number; seq: number }
  /** Event ids go on from those of the name's earlier bearers, so that a script misses none. */
  eventsBefore: number
  failure?: string
  endedAt?: number
  /** So that a list need not read each outcome. Releases up to 0.2.0 left this out. */
  endedInError?: boolean
  /** Its outcome went down with a disk, so its owner may run it again from a checkpoint. */
  isOutcomeLost?: boolean
  /** When its launch runs out, by this peer's clock. Only its host ends it. */
  expiresAt?: number
  isScheduled?: boolean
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
  /** Of the journeys that have ended. */
  readonly timelines: Table<Timeline>
  /** Why each of the agents that went down with a former member is lost. */
  readonly losses: Table<string>
  readonly trails: Trails
  readonly ended: EndedAgents
  /** Each fires once for a report, in the write that files it. */
  readonly eventFiled = new Hook<[id: AgentId, value: Encoded]>()
  readonly endFiled = new Hook<[id: AgentId, outcome: Outcome]>()
  private readonly records: Table<Docked>

  /** Up to 0.2.0 it kept only the number. */
  private readonly heardFromPeers: Table<Taken | number>

  constructor(private readonly parts: DockParts) {
    const { store } = parts
    const { events, logLines } = retentionLimits
    this.events = new Journal(store, 'event', events, event => event.value.length + 32)
    this.logs = new Journal(store, 'log', logLines, line => line.text.length + 64)
    this.timelines = new Table(store, 'timeline')
    this.outcomes = new Table(store, 'outcome')
    this.losses = new Table(store, 'loss')
    this.records = new Table(store, 'docked')
    this.trails = new Trails(parts)
    this.heardFromPeers = new Table(store, 'heard-from-peer')
    this.ended = new EndedAgents(parts, name => this.forget(name))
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

  noteTerms(name: string, terms: Pick<Docked, 'expiresAt' | 'isScheduled'>): void {
    const docked = this.get(name)
    if (docked) this.records.put(name, { ...docked, ...terms })
  }

  /** No two copies are ever given the same epoch. */
  grantEpoch(name: string, above: number): number {
    const docked = this.records.require(name)
    const epoch = Math.max(docked.epoch, docked.heard.epoch, above) + 1
    this.records.put(name, { ...docked, epoch, failure: undefined })
    return epoch
  }

  /** For an end that the home itself has signed, since no host is left to. */
  fileOwnEnd(name: string, position: Position, outcome: Outcome): void {
    const docked = this.records.require(name)
    this.trails.note(name, position)
    this.records.put(name, {
      ...docked,
      ...this.file(docked, position, [], { kind: 'end', outcome }),
    })
    this.parts.signals.raise(`dock:${name}`)
  }

  /** The caller has checked that the peer holds the sender. */
  receive(from: PublicKey, sender: Sender, letters: Letter[]): void {
    const { name, position } = sender
    if (isDesk(name)) this.hearPeer(from, sender, letters)
    else if (position && homeOf(name) === this.parts.members.self.name)
      this.hearAgent(sender, position, letters)
  }

  private hearPeer(from: PublicKey, sender: Sender, letters: Letter[]): void {
    const stored = this.heardFromPeers.get(sender.name)
    const heard = typeof stored === 'number' ? { epoch: 0, seq: stored } : stored
    const { fresh } = admit(heard, sender, letters)
    if (fresh.length > 0) this.heardFromPeers.put(sender.name, takenAfter(heard, sender, letters))
    for (const { report } of fresh) {
      if (report?.kind === 'moved') this.hearMove(from, report.name, report.position)
      else if (report?.kind === 'notice') this.hearNotice(from, report)
      else if (report?.kind === 'rival') this.parts.rivals.hear(from, report)
    }
  }

  /** Built-in agents deal with their own failures, which the owner could do nothing about. */
  private hearNotice(from: PublicKey, { agent, text }: Report & { kind: 'notice' }): void {
    const { notices, builtIns, members, clock, signals } = this.parts
    const docked = this.get(agent)
    if (homeOf(agent) !== members.self.name) return
    if (!docked || !builtIns.includes(docked.born)) notices.add(agent, text)
    if (!docked) return
    const peer = this.parts.nameOf(from)
    this.logs.append(agent, { at: clock.date(), peer, level: 'error', text })
    signals.raise(`dock:${agent}`)
  }

  private hearMove(from: PublicKey, name: string, position: Position): void {
    const { positions, members } = this.parts
    if (homeOf(name) !== members.self.name || !positions.hear(from, name, position)) return
    this.noteMove(name, position)
    const isLast = position.ended && !isNewer(positions.get(name) ?? position, position)
    if (isLast && from === position.peer) this.loseOutcome(name, position)
  }

  private loseOutcome(name: string, { born, peer }: Position): void {
    const docked = this.get(name)
    if (docked?.born !== born || docked.endedAt !== undefined) return
    const error = `${name} ended at ${this.parts.nameOf(peer)}, and its outcome was lost when a peer was restored or went back in time. \`are recover ${name}\` runs it again from a checkpoint.`
    this.records.put(name, { ...docked, ...this.fileEnd(docked, { error }), isOutcomeLost: true })
    this.parts.signals.raise(`dock:${name}`)
  }

  /** Takes back an end whose outcome was lost. */
  reopen(name: string): void {
    const { endedAt: _, endedInError, isOutcomeLost, ...docked } = this.records.require(name)
    if (!isOutcomeLost) return
    this.records.put(name, docked)
    this.outcomes.delete(name)
    if (this.timelines.has(name)) this.timelines.delete(name)
    this.ended.spare(name)
  }

  /** For a position that this peer has made or checked itself. */
  noteMove(name: string, position: Position): void {
    const { positions } = this.parts
    // A late report must not bring back the record of an agent that is long over.
    if (!this.get(name) && positions.get(name)?.ended) return
    if (this.register(name, position.born)) this.trails.note(name, position)
    this.parts.rivals.reported(name, position)
  }

  private hearAgent(sender: Sender, position: Position, letters: Letter[]): void {
    const { name, visited: via = [] } = sender
    const { born, epoch } = position
    let docked = this.register(name, born)
    const known = this.parts.positions.get(name)
    if (!docked || epoch < docked.heard.epoch || (known?.born === born && epoch < known.epoch))
      return
    this.trails.note(name, position)
    const { fresh } = admit(docked.heard, sender, letters)
    for (const { report } of fresh) {
      // Its last mail may fail after its end.
      if (report && (docked.endedAt === undefined || report.kind === 'notice'))
        docked = { ...docked, ...this.fileOrRefuse(docked, position, via, report) }
    }
    if (fresh.length === 0) return
    this.records.put(name, { ...docked, heard: takenAfter(docked.heard, sender, letters) })
    if (docked.endedAt !== undefined) this.parts.rivals.reported(name, position)
    this.parts.signals.raise(`dock:${name}`)
  }

  /** One bad report, perhaps slipped in by an earlier host, must not hold up those behind it. */
  private fileOrRefuse(
    docked: Docked,
    position: Position,
    via: Visited,
    report: Report,
  ): Partial<Docked> | undefined {
    const { store, audit } = this.parts
    try {
      return store.atomically(() => this.file(docked, position, via, report))
    } catch (error) {
      if (!(error instanceof Rejection)) throw error
      const peer = this.parts.nameOf(position.peer)
      audit.record({ kind: 'tampering', peer, agent: docked.name, reason: error.message })
      return undefined
    }
  }

  private file(
    { name, born, eventsBefore }: Docked,
    position: Position,
    via: Visited,
    report: Report,
  ): Partial<Docked> | undefined {
    const { checkpoints, supervision } = this.parts
    const id = idOf({ name, born })
    switch (report.kind) {
      case 'event':
        this.events.append(name, { value: report.value }, eventsBefore)
        this.eventFiled.emit(id, report.value)
        return undefined
      case 'log': {
        const { at, peer, level } = report
        for (const text of report.lines) this.logs.append(name, { at, peer, level, text })
        return undefined
      }
      case 'checkpoint':
        checkpoints.receive(name, report, position, via)
        return undefined
      case 'failure':
        return { failure: report.error }
      case 'awaits':
        for (const child of report.children) {
          if (child.position) this.hearMove(position.peer, child.name, child.position)
          if ((this.get(child.name)?.born ?? born) === born)
            supervision.expect(child.name, { parent: name, isRecovered: !child.position })
        }
        return undefined
      case 'notice': {
        // The name of its parent may have passed on.
        const agent = this.get(report.agent)?.born === born ? report.agent : name
        this.hearNotice(position.peer, { ...report, agent })
        return undefined
      }
      case 'timeline':
        this.timelines.put(name, report.timeline)
        return undefined
      case 'end':
        if (!position.ended || lastOf(position).entry.stateOut !== hashOfOutcome(report.outcome)) {
          throw new Rejection('Refused a result that the last host has not signed.')
        }
        checkpoints.clear(name)
        return this.fileEnd({ name, born }, report.outcome)
      case 'moved':
      case 'rival':
        return undefined
    }
  }

  private fileEnd(agent: Pick<Docked, 'name' | 'born'>, outcome: Outcome): Partial<Docked> {
    this.outcomes.put(agent.name, outcome)
    this.ended.keep(agent.name, this.get(agent.name)?.isScheduled === true)
    this.parts.supervision.review(agent.name)
    this.endFiled.emit(idOf(agent), outcome)
    return {
      failure: undefined,
      endedAt: this.parts.clock.date(),
      endedInError: 'error' in outcome,
    }
  }

  /** Drops all that an ended agent has left. */
  forget(name: string): void {
    for (const part of [this.events, this.logs, this.trails, this.parts.checkpoints])
      part.clear(name)
    this.parts.supervision.forget(name)
    this.outcomes.delete(name)
    if (this.timelines.has(name)) this.timelines.delete(name)
    this.records.delete(name)
    this.ended.spare(name)
    this.parts.positions.keepPointer(name)
  }
}
