import type { PublicKey } from '../../../crypto/keys.ts'
import {
  encodeFrame,
  type Offer,
  type ReceiverFrame,
  type SenderFrame,
  type Verdict,
} from '../../../migration/frames.ts'
import * as receiver from '../../../migration/receiver.ts'
import {
  isSettled,
  mergeSettled,
  nothingSettled,
  type Settled,
} from '../../../migration/settled.ts'
import { moveLimits } from '../../limits.ts'
import type { Channel } from '../../network/transport/network.ts'
import { Maps } from '../../platform/store/maps.ts'
import { keyOf, Table } from '../../platform/store/table.ts'
import type { LandingParts } from './landing.ts'
import { Landing } from './landing.ts'

export interface ArrivalsParts extends LandingParts {
  tap: { port(landing: Landing, frame: ReceiverFrame): void } | undefined
  sendWhenDurable(peer: PublicKey, channel: Channel, frame: Uint8Array): void
  sendAtOnce(peer: PublicKey, channel: Channel, frame: Uint8Array): void
}

/** What is remembered of a transfer until its sender has settled it. */
interface Remembered {
  id: number
  verdict?: Verdict
}

interface Pull {
  landing: Landing
  state: receiver.Incoming
}

/** A sender that keeps to its own limit never comes near this, even with its notices late. */
const pullsPerSender = 4 * moveLimits.transfersPerPeer

/** Drives `migration/receiver.ts` for each agent that is offered to this peer. */
export class Arrivals {
  /** While set, every new offer is refused with it. */
  closedBecause: string | undefined
  private readonly remembered: Maps<Remembered>
  private readonly pieces: Maps<Uint8Array>
  private readonly settled: Table<Settled>
  private readonly pulls = new Map<PublicKey, Map<number, Pull>>()

  constructor(private readonly parts: ArrivalsParts) {
    this.remembered = new Maps(parts.store, 'incoming')
    this.pieces = new Maps(parts.store, 'incoming-piece')
    this.settled = new Table(parts.store, 'settled')
  }

  receive(from: PublicKey, frame: SenderFrame): void {
    if (frame.port === 'settled') this.forget(from, frame.settled)
    else if (frame.port === 'requestToSend') this.consider(from, frame)
    else {
      const pull = this.pullsFrom(from).get(frame.id)
      const piece = frame.port === 'data' ? frame.offset : frame.hash
      if (!pull) return
      pull.landing.latest = { piece, bytes: frame.bytes }
      this.step(pull, { kind: 'piece', piece })
    }
  }

  /** What was asked for will not come now. The sender offers again, and the stored pieces remain. */
  linkDown(peer: PublicKey): void {
    this.pulls.delete(peer)
  }

  private consider(from: PublicKey, offer: Offer): void {
    const verdict = this.remembered.get(from, keyOf(offer.id))?.verdict
    const pulls = this.pullsFrom(from)
    let state: receiver.Incoming = { phase: 'new' }
    if (verdict) state = { phase: 'decided', verdict }
    else if (isSettled(this.settledBy(from), offer.id)) state = { phase: 'settled' }
    else if (pulls.size >= pullsPerSender && !pulls.has(offer.id)) return
    if (state.phase === 'settled') {
      const reason = 'Refused the replay of a transfer that its sender had settled.'
      this.parts.audit.record({ kind: 'tampering', peer: this.parts.nameOf(from), reason })
    }
    const landing = new Landing(this.parts, this.pieces, from, offer)
    this.step({ landing, state }, { kind: 'requestToSend' })
  }

  private step(pull: Pull, event: receiver.ReceiverEvent): void {
    const { from, offer } = pull.landing
    const { transfer, actions } = receiver.step(pull.state, event)
    pull.state = transfer
    if (transfer.phase === 'pulling') this.pullsFrom(from).set(offer.id, pull)
    else this.pullsFrom(from).delete(offer.id)
    // Accepting an offer promises nothing. Later pulls wait, so that the disk sets their pace.
    const send = event.kind === 'acceptable' ? 'sendAtOnce' : 'sendWhenDurable'
    const tell = (body: ReceiverFrame): void => {
      const stamp = send === 'sendAtOnce' ? undefined : this.parts.history.stampFor(from)
      this.parts[send](from, 'migrate', encodeFrame({ role: 'receiver', body, stamp }))
      this.parts.tap?.port(pull.landing, body)
    }
    for (const action of actions) this.carryOut(pull, action, tell)
  }

  private carryOut(
    pull: Pull,
    action: receiver.ReceiverAction,
    tell: (frame: ReceiverFrame) => void,
  ): void {
    const { landing } = pull
    const { from } = landing
    const { id } = landing.offer
    switch (action.kind) {
      case 'examine':
        this.step(pull, landing.examine(this.closedBecause))
        return
      case 'beginTransfer':
        tell({ port: 'beginTransfer', id, refusal: action.refusal })
        return
      case 'pull': {
        const { piece } = action
        if (typeof piece === 'number')
          tell({ port: 'transferData', id, offset: piece, length: landing.lengths.get(piece) })
        else tell({ port: 'transferResource', id, hash: piece })
        return
      }
      case 'keep':
        if (landing.keep()) this.remember(from, { id })
        return
      case 'verify':
        this.step(pull, { kind: 'verified', verdict: landing.verify(this.closedBecause) })
        return
      case 'decide':
        this.decide(landing, action.verdict)
        return
      case 'endTransfer':
        tell({ port: 'endTransfer', id, verdict: action.verdict })
    }
  }

  private decide(landing: Landing, verdict: Verdict): void {
    const { from, offer } = landing
    this.remember(from, { id: offer.id, verdict })
    this.pieces.clear(keyOf(from, offer.id))
    if (verdict.kind === 'resumed') landing.revive()
  }

  private remember(from: PublicKey, transfer: Remembered): void {
    this.remembered.put(from, keyOf(transfer.id), transfer)
  }

  private forget(from: PublicKey, notice: Settled): void {
    const settled = mergeSettled(this.settledBy(from), notice)
    this.settled.put(from, settled)
    for (const [key, { id }] of this.remembered.entries(from).reverse()) {
      if (!isSettled(settled, id)) continue
      this.remembered.delete(from, key)
      this.pieces.clear(keyOf(from, id))
    }
    const pulls = this.pullsFrom(from)
    for (const id of pulls.keys()) if (isSettled(settled, id)) pulls.delete(id)
  }

  private settledBy(peer: PublicKey): Settled {
    return this.settled.get(peer) ?? nothingSettled
  }

  private pullsFrom(peer: PublicKey): Map<number, Pull> {
    const pulls = this.pulls.get(peer) ?? new Map<number, Pull>()
    this.pulls.set(peer, pulls)
    return pulls
  }
}
