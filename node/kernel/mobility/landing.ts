import { chunkBytes } from '../../../crypto/bundle.ts'
import { hashOf } from '../../../crypto/hash.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { revisionOf } from '../../../crypto/launch.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import type { Offer, Verdict } from '../../../migration/frames.ts'
import { longestPieceBytes, withOffsets } from '../../../migration/pieces.ts'
import { isNewer } from '../../../migration/position.ts'
import { chunksInFlight, type Piece, type ReceiverEvent } from '../../../migration/receiver.ts'
import type { Network } from '../../network/transport/network.ts'
import type { Log } from '../../platform/log.ts'
import type { Maps } from '../../platform/store/maps.ts'
import { keyOf } from '../../platform/store/table.ts'
import type { Activity } from '../base/activity.ts'
import type { Audit, Incident } from '../base/audit.ts'
import type { History } from '../base/history.ts'
import type { Shift } from '../base/peer-clock.ts'
import type { Positions } from '../directory/positions.ts'
import type { Dock } from '../dock/dock.ts'
import { decodeSnapshot, revive, type Snapshot, type SnapshotParts } from '../lifecycle/snapshot.ts'
import type { Reporter } from '../mail/reporter.ts'
import { bundleIdOf } from '../persistence/bundles.ts'
import { idOf } from '../persistence/resident.ts'
import { union, visitedBy } from '../persistence/visited.ts'
import { lastOf, UnknownMember } from '../security/custody.ts'
import { type Credentials, verifyOffer, verifySnapshot } from '../security/verification.ts'
import { type AdmissionParts, objectionTo } from './admission.ts'
import type { DepartedData } from './departed-data.ts'

export interface LandingParts extends AdmissionParts, SnapshotParts {
  log: Log
  network: Network
  history: History
  activity: Activity
  audit: Audit
  positions: Positions
  dock: Dock
  reporter: Reporter
  departedData: DepartedData
  nameOf(peer: PublicKey): string
}

type Failed = Verdict & { kind: 'failed' }

/** One offered agent on its way in: its checks, its pieces, and at last its revival. */
export class Landing {
  /** The piece that has just come. */
  latest: { piece: Piece; bytes: Uint8Array } | undefined
  /** Set once the offer's signatures have been checked. */
  credentials: Credentials | undefined
  /** The offset of each piece of the data, in order, and its length unless it is a whole chunk. */
  readonly lengths = new Map<number, number | undefined>()
  /** The pieces that are as the agent left here with, by offset. */
  private readonly reused = new Map<number, Uint8Array>()
  private snapshot: Snapshot | undefined
  private isBundleChanged = false
  private readonly shift: Shift

  constructor(
    private readonly parts: LandingParts,
    private readonly pieces: Maps<Uint8Array>,
    readonly from: PublicKey,
    readonly offer: Offer,
  ) {
    this.shift = parts.clock.shiftFrom(from, offer.clock)
  }

  examine(closedBecause: string | undefined): ReceiverEvent {
    const { members, bundles, history } = this.parts
    if (this.offer.incarnation !== history.incarnation) {
      return { kind: 'unacceptable', verdict: { kind: 'unknown' } }
    }
    const verdict = this.judge(() => {
      this.credentials = verifyOffer(members, this.from, this.offer)
      return this.objection(this.credentials, closedBecause)
    })
    if (verdict) return { kind: 'unacceptable', verdict }
    const chunks = bundles.lacking(bundles.register(this.offer.bundle))
    const { enclosed, pieces } = this.offer
    this.layOut()
    if (enclosed && chunks.length === 0 && this.lengths.size === 1) {
      this.latest = { piece: 0, bytes: enclosed }
      return { kind: 'complete' }
    }
    const isLacking = (offset: number, at: number): boolean =>
      at === this.lengths.size - 1 || this.stored(offset) === undefined
    const lacking = [...chunks, ...[...this.lengths.keys()].filter(isLacking)]
    const isFine = pieces !== undefined && chunks.length === 0
    const window = chunksInFlight * (isFine ? chunkBytes / longestPieceBytes : 1)
    return { kind: 'acceptable', lacking, window }
  }

  /** Returns true if it stored something that belongs to this transfer alone. */
  keep(): boolean {
    if (!this.latest) return false
    const { piece, bytes } = this.latest
    this.payFor(bytes.length)
    if (typeof piece === 'number')
      this.pieces.put(keyOf(this.from, this.offer.id), keyOf(piece), bytes)
    else if (hashOf(bytes) === piece) this.parts.bundles.putChunk(piece, bytes)
    else this.isBundleChanged = true
    return typeof piece === 'number'
  }

  verify(closedBecause: string | undefined): Verdict {
    const { credentials, latest, offer } = this
    if (!credentials || !latest) throw new Error('A transfer was verified before it was examined')
    // The last piece of a small agent is its only one, and is never written by itself.
    if (typeof latest.piece !== 'number') this.keep()
    if (this.isBundleChanged) {
      return this.refuse('tampering', 'Its code or resources are not what the owner signed.')
    }
    if (
      !this.parts.bundles.isComplete(bundleIdOf(credentials.launch.bundle, offer.launch.signer))
    ) {
      return this.refuse(
        'refusal',
        'Its bundle was collected before the transfer was complete.',
        true,
      )
    }
    const data = Buffer.concat(
      [...this.lengths.keys()].flatMap(offset =>
        offset === latest.piece ? latest.bytes : (this.stored(offset) ?? []),
      ),
    )
    // An upgrade of the sender in mid-transfer can do this too, so it is worth another attempt.
    if (hashOf(data) !== offer.dataHash)
      return this.refuse('tampering', 'Its data is not what was offered.', true)
    const verdict = this.judge(() => {
      this.snapshot = decodeSnapshot(data)
      verifySnapshot(credentials, this.snapshot)
      // An offer alone proves nothing: it may be one that was given up before the upgrade.
      const { name, position, launch } = credentials
      const revision = revisionOf(launch)
      const rollback = this.parts.dock.trails.rollbackIn(name, { ...position, revision })
      if (rollback !== undefined) throw new Rejection(rollback)
      return this.objection(credentials, closedBecause)
    })
    return verdict ?? { kind: 'resumed' }
  }

  revive(): void {
    const { reporter, log } = this.parts
    const { snapshot, credentials, offer } = this
    if (!snapshot || !credentials) throw new Error('An agent was revived before it was verified')
    const { name, position } = credentials
    revive(this.parts, snapshot, {
      launch: offer.launch,
      position,
      via: [this.from],
      shift: this.shift,
    })
    this.payFor(this.latest?.bytes.length ?? 0)
    for (const bytes of this.reused.values()) this.payFor(bytes.length)
    this.parts.activity.hops.in++
    reporter.hopped(name, position, this.from)
    log.debug({ agent: name, hop: position.hop, from: this.parts.nameOf(this.from) }, 'Arrived')
  }

  /** What speaks against the agent as things stand, which may change during a transfer. */
  private objection(
    credentials: Credentials,
    closedBecause: string | undefined,
  ): Verdict | undefined {
    const { name, position } = credentials
    const newer = this.parts.positions.get(name)
    if (newer && !isNewer(position, newer)) {
      // An offer that was given up and comes late, or a copy from before a recovery, is merely out of date.
      const offered = hashOf(lastOf(position).signed.bytes)
      const isReplay = newer.log.some(({ bytes }) => hashOf(bytes) === offered)
      const reason = isReplay
        ? `Hop ${position.hop} of ${name} is a replay: it has been made before.`
        : `A newer copy of ${name} exists.`
      return { ...this.refuse(isReplay ? 'tampering' : 'refusal', reason), newer }
    }
    if (closedBecause !== undefined) return this.refuse('refusal', closedBecause)
    // Until the data has come, only the last host is known.
    const visited = union(this.snapshot ? visitedBy(this.snapshot.agent) : [], [this.from])
    const objection = objectionTo(this.parts, this.offer, credentials, visited)
    return objection && { ...this.refuse('refusal', objection.reason), waitMs: objection.waitMs }
  }

  private judge(check: () => Verdict | undefined): Verdict | undefined {
    try {
      return check()
    } catch (error) {
      if (error instanceof UnknownMember) return this.refuse('refusal', error.message, true)
      if (error instanceof Rejection) return this.refuse('tampering', error.message)
      throw error
    }
  }

  private refuse(kind: Incident['kind'], why: string, transient = false): Failed {
    const reason = why.slice(0, 4096)
    const peer = this.parts.nameOf(this.from)
    this.parts.audit.record({
      kind,
      peer,
      agent: this.credentials?.name,
      reason: `Refused an agent. ${reason}`,
    })
    return { kind: 'failed', reason, transient }
  }

  private payFor(bytes: number): void {
    const { credits } = this.parts
    credits.charge(this.offer.launch.signer, { storage: credits.storagePrice(bytes) })
  }

  /** The last piece is pulled even if it is known: only its leaving puts the sender in doubt. */
  private layOut(): void {
    const { dataBytes, pieces = [] } = this.offer
    if (pieces.reduce((sum, { length }) => sum + length, 0) !== dataBytes) {
      for (let offset = 0; offset < dataBytes; offset += chunkBytes)
        this.lengths.set(offset, undefined)
      return
    }
    const { name, position } = this.credentials as Credentials
    const known = this.parts.departedData.piecesOf(idOf({ name, born: position.born }))
    for (const { hash, offset, length } of withOffsets(pieces)) {
      const bytes = known.get(hash)
      this.lengths.set(offset, length)
      if (bytes?.length === length && offset + length < dataBytes) this.reused.set(offset, bytes)
    }
  }

  private stored(offset: number): Uint8Array | undefined {
    return (
      this.reused.get(offset) ?? this.pieces.get(keyOf(this.from, this.offer.id), keyOf(offset))
    )
  }
}
