import { chunkBytes } from '../../../crypto/bundle.ts'
import { hashOf } from '../../../crypto/hash.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import type { Offer, Verdict } from '../../../migration/frames.ts'
import { isNewer, type Position } from '../../../migration/position.ts'
import type { Piece, ReceiverEvent } from '../../../migration/receiver.ts'
import { agentLimits, moveLimits } from '../../limits.ts'
import type { Maps } from '../../platform/store/maps.ts'
import { keyOf } from '../../platform/store/table.ts'
import type { Core } from '../core.ts'
import { bundleIdOf } from '../persistence/bundles.ts'
import { decodeSnapshot, revive, type Snapshot } from '../persistence/snapshot.ts'
import { type Credentials, verifyOffer, verifySnapshot } from '../security/verification.ts'

const refusal = (reason: string, transient = false): Verdict => ({
  kind: 'failed',
  reason: reason.slice(0, 4096),
  transient,
})

/** One offered agent on its way in: its checks, its pieces, and at last its revival. */
export class Landing {
  /** The piece that has just come. */
  latest: { piece: Piece; bytes: Uint8Array } | undefined
  private credentials: Credentials | undefined
  private snapshot: Snapshot | undefined
  private isBundleChanged = false

  constructor(
    private readonly core: Core,
    private readonly pieces: Maps<Uint8Array>,
    readonly from: PublicKey,
    readonly offer: Offer,
  ) {}

  examine(closedBecause: string | undefined): ReceiverEvent {
    const { members, bundles, incarnation } = this.core
    if (this.offer.incarnation !== incarnation)
      return { kind: 'unacceptable', verdict: { kind: 'unknown' } }
    const verdict = this.judge(() => {
      this.credentials = verifyOffer(members, this.from, this.offer)
      return this.objection(this.credentials, closedBecause)
    })
    if (verdict) return { kind: 'unacceptable', verdict }
    const offsets = this.offsets()
    const isLacking = (offset: number, at: number): boolean =>
      at === offsets.length - 1 || this.stored(offset) === undefined
    const chunks = bundles.lacking(bundles.register(this.offer.bundle))
    return { kind: 'acceptable', lacking: [...chunks, ...offsets.filter(isLacking)] }
  }

  /** Returns true if it stored something that belongs to this transfer alone. */
  keep(): boolean {
    if (!this.latest) return false
    const { piece, bytes } = this.latest
    if (typeof piece === 'number')
      this.pieces.put(keyOf(this.from, this.offer.id), keyOf(piece), bytes)
    else if (hashOf(bytes) === piece) this.core.bundles.putChunk(piece, bytes)
    else this.isBundleChanged = true
    return typeof piece === 'number'
  }

  verify(closedBecause: string | undefined): Verdict {
    const { bundles } = this.core
    const { credentials, latest, offer } = this
    if (!credentials || !latest) throw new Error('A transfer was verified before it was examined')
    // The last piece of a small agent is its only one, and is never written by itself.
    if (typeof latest.piece !== 'number') this.keep()
    if (this.isBundleChanged) return refusal('Its code or resources are not what the owner signed.')
    const bundle = bundleIdOf(credentials.launch.bundle, offer.launch.signer)
    if (!bundles.isComplete(bundle)) {
      return refusal('Its bundle was collected before the transfer was complete.', true)
    }
    const data = Buffer.concat(
      this.offsets().flatMap(offset =>
        offset === latest.piece ? latest.bytes : (this.stored(offset) ?? []),
      ),
    )
    if (hashOf(data) !== offer.dataHash) return refusal('Its data is not what was offered.', true)
    const verdict = this.judge(() => {
      this.snapshot = decodeSnapshot(data)
      verifySnapshot(credentials, this.snapshot)
      return this.objection(credentials, closedBecause)
    })
    return verdict ?? { kind: 'resumed' }
  }

  revive(): void {
    const { network, residents, reporter, log } = this.core
    const { snapshot, credentials, offer } = this
    if (!snapshot || !credentials) throw new Error('An agent was revived before it was verified')
    const skewMs = network.link(this.from)?.clockSkewMs ?? 0
    const { agent } = snapshot
    const resident = revive(
      this.core,
      { ...snapshot, agent: { ...agent, hop: agent.hop + 1 } },
      {
        launch: offer.launch,
        arrival: { stateIn: credentials.entry.stateOut, previous: hashOf(offer.entry.bytes) },
        shiftMs: Math.abs(skewMs) > moveLimits.clockToleranceMs ? -skewMs : 0,
      },
    )
    reporter.moved(resident.name, residents.positionOf(resident), offer.entry)
    log.debug(
      { agent: resident.name, hop: resident.hop, from: this.core.nameOf(this.from) },
      'Arrived',
    )
  }

  /** What speaks against the agent as things stand, which may change during a transfer. */
  private objection(
    { entry }: Credentials,
    closedBecause: string | undefined,
  ): Verdict | undefined {
    const { positions, residents, members } = this.core
    const { name, born, epoch, hop } = entry
    const offered: Position = { born, epoch, hop, peer: members.self.key, ended: false }
    const newer = positions.get(name)
    if (!isNewer(offered, newer)) {
      return { kind: 'failed', reason: `A newer copy of ${name} exists.`, transient: false, newer }
    }
    if (closedBecause !== undefined) return refusal(closedBecause)
    return residents.isFull
      ? refusal(`It already holds ${agentLimits.residents} agents.`)
      : undefined
  }

  private judge(check: () => Verdict | undefined): Verdict | undefined {
    try {
      return check()
    } catch (error) {
      if (!(error instanceof Rejection)) throw error
      return refusal(error.message)
    }
  }

  private offsets(): number[] {
    return Array.from(
      { length: Math.ceil(this.offer.dataBytes / chunkBytes) },
      (_, at) => at * chunkBytes,
    )
  }

  private stored(offset: number): Uint8Array | undefined {
    return this.pieces.get(keyOf(this.from, this.offer.id), keyOf(offset))
  }
}
