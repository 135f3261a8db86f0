// A model of the drivers around the product's state machines, for one agent and one other peer.
// Its methods are named after those of `node/kernel/mobility/{transfers,arrivals,landing}.ts`,
// `persistence/residents.ts` and `directory/positions.ts`, and must change when those do.
import { chunkBytes } from '../../../crypto/bundle.ts'
import type { ReceiverFrame, Verdict } from '../../../migration/frames.ts'
import { isNewer, type Position } from '../../../migration/position.ts'
import * as receiver from '../../../migration/receiver.ts'
import * as sender from '../../../migration/sender.ts'
import {
  isSettled,
  mergeSettled,
  nothingSettled,
  type Settled,
} from '../../../migration/settled.ts'

/** What a mutant may replace. */
export const product = {
  stepSender: sender.step,
  beginWithData: sender.beginWithData,
  resumeAfterRestart: sender.resumeAfterRestart,
  stepReceiver: receiver.step,
  refusesSettledIds: true,
  waitsForSync: true,
}

export type Parts = typeof product

export interface Bounds {
  /** 2 is out and back. */
  hops: number
  /** How many transfer ids each peer may use. */
  attempts: { A: number; B: number }
  dataChunks: number
  /** Chunks of the bundle that B lacks at first. */
  codeChunks: number
  /** Each attempt is also tried with its data in the offer. For one chunk of data. */
  mayEnclose?: boolean
}

export type Frame =
  | ReceiverFrame
  | { port: 'requestToSend'; id: number; hop: number; isEnclosed?: true }
  | { port: 'piece'; id: number; piece: receiver.Piece }
  | { port: 'settled'; settled: Settled }
  /** Stands for every way in which news of the agent travels: reports, sightings, mail. */
  | { port: 'position'; position: Position }

export type Event =
  | { kind: 'go' | 'goWithData' | 'silence' | 'sync' | 'crash' | 'linkUp' | 'linkDown' }
  /** A peer that is closed refuses what it is free to refuse. */
  | { kind: 'frame'; frame: Frame; isClosed: boolean }

/** What a peer keeps in its store. */
export interface Records {
  /** Frozen while it has a transfer. */
  copy: { hop: number; transfer?: number; isHeld?: boolean } | null
  position: Position | null
  lastId: number
  code: string[]
  remembered: Record<number, { verdict?: Verdict; offsets: number[] }>
  settled: Settled
  /** For the checks alone: every decision that this peer has made. */
  decisions: { id: number; kind: Verdict['kind']; revivedHop?: number }[]
}

export interface Peer {
  name: 'A' | 'B'
  /** What reads see. */
  records: Records
  /** What a crash leaves. */
  disk: Records
  outgoing: sender.Outgoing | null
  pulls: Record<number, Pull>
  /** Frames, as JSON, that wait for the next sync. */
  gated: string[]
  /** Frames that have left. Each may arrive at any later time, any number of times, or never. */
  sent: string[]
}

interface Pull {
  hop: number
  state: receiver.Incoming
}

interface Landing extends Pull {
  id: number
  isClosed: boolean
  isEnclosed?: true
  latest?: receiver.Piece
}

const timeoutMs = 30_000
const upTo = (count: number) => Array.from({ length: count }, (_, at) => at)
const codeOf = (bounds: Bounds) => upTo(bounds.codeChunks).map(at => `code${at}`)
const union = <T>(one: T[], other: T[]) => [...new Set([...one, ...other])].sort()
const positionAt = (peer: string, hop: number) => ({ born: 0, epoch: 0, hop, peer, ended: false })
const refusal = (reason: string): Verdict => ({ kind: 'failed', reason, transient: true })

export function newPeer(name: Peer['name'], bounds: Bounds): Peer {
  const isHome = name === 'A'
  const records: Records = {
    copy: isHome ? { hop: 0 } : null,
    position: isHome ? positionAt(name, 0) : null,
    lastId: 0,
    code: isHome ? codeOf(bounds) : [],
    remembered: {},
    settled: nothingSettled,
    decisions: [],
  }
  return { name, records, disk: records, outgoing: null, pulls: {}, gated: [], sent: [] }
}

export function noticeOf({ lastId, copy }: Records): Settled {
  return { below: lastId + 1, except: copy?.transfer ? [copy.transfer] : [] }
}

/** One atomic step of one peer. It changes `peer`, and says in `notes` what is worth telling. */
export class Drivers {
  readonly notes: string[] = []

  constructor(
    readonly peer: Peer,
    private readonly parts: Parts,
    private readonly bounds: Bounds,
  ) {}

  private get records() {
    return this.peer.records
  }

  private get terms() {
    return { dataBytes: this.bounds.dataChunks * chunkBytes, timeoutMs }
  }

  handle(event: Event) {
    const { peer } = this
    switch (event.kind) {
      case 'go':
        return this.begin(sender.begin)
      case 'goWithData':
        // The product is choosier, but nothing may rest on that.
        if (this.bounds.mayEnclose) this.begin(this.parts.beginWithData)
        return
      case 'silence':
        return this.stepSender({ kind: 'silence' })
      case 'sync':
        return this.sync()
      case 'crash':
        return this.restart()
      case 'linkUp':
        this.stepSender({ kind: 'linkUp' })
        return this.sendSettled()
      case 'linkDown':
        peer.pulls = {}
        return
      case 'frame':
        return this.receive(event.frame, event.isClosed)
    }
  }

  /**
   * The real store may be writing one batch while it gathers the next. That is this model's early
   * sync with late frames, since a peer cannot tell the two apart.
   */
  private sync() {
    const { peer } = this
    peer.disk = peer.records
    peer.sent = union(peer.sent, peer.gated)
    peer.gated = []
  }

  private restart() {
    const { disk } = this.peer
    Object.assign(this.peer, { records: disk, outgoing: null, pulls: {}, gated: [] })
    if (disk.copy?.transfer) this.drive(this.parts.resumeAfterRestart(this.terms))
  }

  private send(frame: Frame) {
    const { peer } = this
    const text = JSON.stringify(frame)
    if (peer.sent.includes(text)) return
    const isDirty = JSON.stringify(peer.records) !== JSON.stringify(peer.disk)
    const queue = this.parts.waitsForSync && (isDirty || peer.gated.length > 0) ? 'gated' : 'sent'
    peer[queue] = union(peer[queue], [text])
  }

  private receive(frame: Frame, isClosed: boolean) {
    switch (frame.port) {
      case 'position':
        return this.learn(frame.position)
      case 'settled':
        return this.forget(frame.settled)
      case 'requestToSend':
        return this.consider(frame, isClosed)
      case 'piece': {
        const { id, piece } = frame
        const pull = this.peer.pulls[id]
        if (pull)
          this.stepReceiver({ ...pull, id, isClosed, latest: piece }, { kind: 'piece', piece })
        return
      }
      default:
        if (frame.id === this.records.copy?.transfer) this.stepSender({ kind: 'frame', frame })
    }
  }

  // Transfers

  private begin(begin: typeof sender.begin) {
    const { records, bounds } = this
    const { copy } = records
    if (!copy || copy.transfer || copy.isHeld) return
    if (copy.hop >= bounds.hops || records.lastId >= bounds.attempts[this.peer.name]) return
    copy.transfer = ++records.lastId
    this.notes.push(`freezes it for transfer ${copy.transfer}`)
    this.drive(begin(this.terms))
    this.sendSettled()
  }

  private stepSender(event: sender.SenderEvent) {
    if (this.peer.outgoing) this.drive(this.parts.stepSender(this.peer.outgoing, event))
  }

  private drive({ transfer, actions }: sender.SenderStep) {
    // Every wait is taken to last until the timeout. A shorter one would only repeat the offer.
    if (transfer) this.peer.outgoing = { ...transfer, silentMs: 0, waitMs: timeoutMs }
    const { hop, transfer: id } = this.records.copy as { hop: number; transfer: number }
    for (const action of actions) {
      switch (action.kind) {
        case 'requestToSend':
          this.send({ port: 'requestToSend', id, hop: hop + 1, isEnclosed: action.enclosesData })
          if (action.enclosesData) this.notes.push('encloses the data')
          break
        case 'sendResource':
          this.send({ port: 'piece', id, piece: action.hash })
          break
        case 'sendData':
          this.send({ port: 'piece', id, piece: action.offset })
          if (transfer?.released) this.notes.push('is in doubt')
          break
        case 'handOver':
          this.remove('deletes its copy')
          this.learn(positionAt(this.peer.name === 'A' ? 'B' : 'A', hop + 1))
          break
        case 'takeBack':
          this.notes.push(action.cause === 'silence' ? 'gives up and thaws it' : 'thaws it')
          this.close({ hop })
          if (action.cause !== 'silence' && action.cause.kind === 'failed') {
            this.learn(action.cause.newer)
          }
          break
        case 'hold':
          this.notes.push('holds it for its owner')
          this.close({ hop, isHeld: true })
      }
    }
  }

  /** The notice leaves at once and not by a timer: the network can delay it as well. */
  private close(copy: Records['copy']) {
    const wasOpen = this.records.copy?.transfer !== undefined
    this.records.copy = copy
    this.peer.outgoing = null
    if (wasOpen) this.sendSettled()
  }

  private sendSettled() {
    if (this.records.lastId > 0) this.send({ port: 'settled', settled: noticeOf(this.records) })
  }

  // Arrivals and Landing

  private consider({ id, hop, isEnclosed }: Frame & { port: 'requestToSend' }, isClosed: boolean) {
    const verdict = this.records.remembered[id]?.verdict
    let state: receiver.Incoming = { phase: 'new' }
    if (verdict) state = { phase: 'decided', verdict }
    else if (this.parts.refusesSettledIds && isSettled(this.records.settled, id)) {
      state = { phase: 'settled' }
      this.notes.push('refuses a settled id')
    }
    this.stepReceiver({ id, hop, isClosed, isEnclosed, state }, { kind: 'requestToSend' })
  }

  private stepReceiver(landing: Landing, event: receiver.ReceiverEvent) {
    const { id, hop } = landing
    const { transfer, actions } = this.parts.stepReceiver(landing.state, event)
    landing.state = transfer
    if (transfer.phase === 'pulling') this.peer.pulls[id] = { hop, state: transfer }
    else delete this.peer.pulls[id]
    for (const action of actions) this.carryOut(landing, action)
  }

  private carryOut(landing: Landing, action: receiver.ReceiverAction) {
    const { id } = landing
    switch (action.kind) {
      case 'examine':
        return this.stepReceiver(landing, this.examine(landing))
      case 'beginTransfer':
        return this.send({ port: 'beginTransfer', id, refusal: action.refusal })
      case 'pull':
        return typeof action.piece === 'number'
          ? this.send({ port: 'transferData', id, offset: action.piece })
          : this.send({ port: 'transferResource', id, hash: action.piece })
      case 'keep':
        return this.keep(landing)
      case 'verify':
        return this.stepReceiver(landing, { kind: 'verified', verdict: this.verify(landing) })
      case 'decide':
        return this.decide(landing, action.verdict)
      case 'endTransfer':
        return this.send({ port: 'endTransfer', id, verdict: action.verdict })
    }
  }

  private examine(landing: Landing): receiver.ReceiverEvent {
    const verdict = this.objection(landing)
    if (verdict) return { kind: 'unacceptable', verdict }
    const last = (this.bounds.dataChunks - 1) * chunkBytes
    const lacking = [...this.lacking(landing).filter(piece => piece !== last), last]
    if (!landing.isEnclosed || lacking.length > 1) return { kind: 'acceptable', lacking }
    landing.latest = last
    this.notes.push('needs no pull')
    return { kind: 'complete' }
  }

  private lacking({ id }: Landing): receiver.Piece[] {
    const { code, remembered } = this.records
    const offsets = upTo(this.bounds.dataChunks).map(at => at * chunkBytes)
    return [
      ...codeOf(this.bounds).filter(hash => !code.includes(hash)),
      ...offsets.filter(offset => !remembered[id]?.offsets.includes(offset)),
    ]
  }

  private keep({ id, latest }: Landing) {
    const { records } = this
    if (typeof latest === 'string') records.code = union(records.code, [latest])
    else
      records.remembered[id] = { offsets: union(records.remembered[id]?.offsets ?? [], [latest!]) }
  }

  private verify(landing: Landing): Verdict {
    if (typeof landing.latest === 'string') this.keep(landing)
    if (this.lacking(landing).some(piece => piece !== landing.latest)) return refusal('incomplete')
    return this.objection(landing) ?? { kind: 'resumed' }
  }

  private objection({ hop, isClosed }: Landing): Verdict | undefined {
    const newer = this.records.position ?? undefined
    if (!isNewer(positionAt(this.peer.name, hop), newer)) {
      return { kind: 'failed', reason: 'outdated', transient: false, newer }
    }
    return isClosed ? refusal('closed') : undefined
  }

  private decide({ id, hop }: Landing, verdict: Verdict) {
    const { records } = this
    const isResumed = verdict.kind === 'resumed'
    records.remembered[id] = { verdict, offsets: [] }
    records.decisions.push({ id, kind: verdict.kind, revivedHop: isResumed ? hop : undefined })
    records.decisions.sort((one, other) => one.id - other.id)
    this.notes.push(isResumed ? `revives hop ${hop} by transfer ${id}` : 'records a no')
    if (!isResumed) return
    this.remove('replaces its old copy')
    records.copy = { hop }
    this.learn(positionAt(this.peer.name, hop))
  }

  private forget(notice: Settled) {
    const { records, peer } = this
    records.settled = mergeSettled(records.settled, notice)
    for (const table of [records.remembered, peer.pulls]) {
      for (const id of Object.keys(table).map(Number)) {
        if (isSettled(records.settled, id)) delete table[id]
      }
    }
  }

  // Residents and Positions

  private learn(position: Position | undefined) {
    const { records, peer } = this
    if (!position || !isNewer(position, records.position ?? undefined)) return
    records.position = position
    if (records.copy && isNewer(position, positionAt(peer.name, records.copy.hop))) {
      this.remove('drops its outdated copy')
    }
    this.send({ port: 'position', position })
  }

  private remove(note: string) {
    if (!this.records.copy) return
    this.notes.push(note)
    this.close(null)
  }
}
