// The receiver's side of one transfer. The driver carries out the writes of a step in one batch,
// and lets no frame leave before that batch is on disk.
import type { Hash } from '../crypto/hash.ts'
import type { Verdict } from './frames.ts'

/** How many whole chunks of one transfer may be on their way. */
export const chunksInFlight = 8

/** A chunk of the bundle by its hash, or a chunk of the agent's data by its offset. */
export type Piece = Hash | number

interface Pulling {
  pieces: Piece[]
  next: number
  awaited: Piece[]
  /** How many may be awaited. */
  window: number
}

export type Incoming =
  /** Also what an undecided transfer falls back to at a restart. Its stored pieces remain. */
  | { phase: 'new' }
  | ({ phase: 'pulling' } & Pulling)
  | { phase: 'decided'; verdict: Verdict }
  | { phase: 'settled' }

export type ReceiverEvent =
  | { kind: 'requestToSend' }
  /** Answers `examine`. The last piece of the data always comes last, and is always lacking. */
  | { kind: 'acceptable'; lacking: Piece[]; window?: number }
  /** Answers `examine` if nothing is lacking but the last piece, and that came with the offer. */
  | { kind: 'complete' }
  | { kind: 'unacceptable'; verdict: Verdict }
  | { kind: 'piece'; piece: Piece }
  /** Answers `verify`. */
  | { kind: 'verified'; verdict: Verdict }

export type ReceiverAction =
  /** Check the offer. The driver answers at once, before any other event. */
  | { kind: 'examine' }
  | { kind: 'beginTransfer'; refusal?: Verdict }
  | { kind: 'pull'; piece: Piece }
  /** Store the piece that has just come. */
  | { kind: 'keep' }
  /** Check the whole agent, with the piece that has just come. The driver answers at once. */
  | { kind: 'verify' }
  /** Store the verdict. With `resumed`, revive the agent in the same batch: it is now ours. */
  | { kind: 'decide'; verdict: Verdict }
  | { kind: 'endTransfer'; verdict: Verdict }

export interface ReceiverStep {
  transfer: Incoming
  actions: ReceiverAction[]
}

export function step(transfer: Incoming, event: ReceiverEvent): ReceiverStep {
  if (transfer.phase === 'decided' || transfer.phase === 'settled') {
    // The record answers before any check, so that nothing can turn an earlier yes into a no.
    const verdict: Verdict = transfer.phase === 'decided' ? transfer.verdict : { kind: 'unknown' }
    const isAsked = event.kind === 'requestToSend'
    return { transfer, actions: isAsked ? [{ kind: 'endTransfer', verdict }] : [] }
  }
  switch (event.kind) {
    case 'requestToSend':
      return { transfer, actions: [{ kind: 'examine' }] }
    case 'acceptable': {
      const { lacking: pieces, window = chunksInFlight } = event
      return pullMore({ pieces, next: 0, awaited: [], window }, { kind: 'beginTransfer' })
    }
    case 'complete':
      return { transfer, actions: [{ kind: 'beginTransfer' }, { kind: 'verify' }] }
    case 'unacceptable':
      return decide(event.verdict, { kind: 'beginTransfer', refusal: event.verdict })
    case 'piece': {
      if (transfer.phase === 'new' || !transfer.awaited.includes(event.piece)) {
        return { transfer, actions: [] }
      }
      const rest = { ...transfer, awaited: transfer.awaited.filter(piece => piece !== event.piece) }
      const isComplete = rest.awaited.length === 0 && rest.next === rest.pieces.length
      return pullMore(rest, { kind: isComplete ? 'verify' : 'keep' })
    }
    case 'verified':
      return decide(event.verdict, { kind: 'endTransfer', verdict: event.verdict })
  }
}

function pullMore({ pieces, next, awaited, window }: Pulling, first: ReceiverAction): ReceiverStep {
  const asked = pieces.slice(next, next + window - awaited.length)
  return {
    transfer: {
      phase: 'pulling',
      pieces,
      next: next + asked.length,
      awaited: [...awaited, ...asked],
      window,
    },
    actions: [first, ...asked.map((piece): ReceiverAction => ({ kind: 'pull', piece }))],
  }
}

function decide(verdict: Verdict, tell: ReceiverAction): ReceiverStep {
  return { transfer: { phase: 'decided', verdict }, actions: [{ kind: 'decide', verdict }, tell] }
}
