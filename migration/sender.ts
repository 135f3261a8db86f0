// The sender's side of one transfer. The driver stores the transfer, with the agent frozen, before
// it carries out any action, and lets no frame leave before its writes are on disk.
import { chunkBytes } from '../crypto/bundle.ts'
import type { Hash } from '../crypto/hash.ts'
import type { ReceiverFrame, Verdict } from './frames.ts'

const firstWaitMs = 2000
const longestWaitMs = 8000

export interface Terms {
  dataBytes: number
  /** How long the receiver may stay silent, as long as giving up is still allowed. */
  timeoutMs: number
}

export interface Outgoing extends Terms {
  /** The last byte may have left, so the receiver may own the agent: the sender is in doubt. */
  released: boolean
  silentMs: number
  waitMs: number
}

export type SenderEvent =
  | { kind: 'frame'; frame: ReceiverFrame }
  /** The last `wait` has run out. */
  | { kind: 'silence' }
  | { kind: 'linkUp' }

export type SenderAction =
  | { kind: 'requestToSend'; enclosesData?: true }
  | { kind: 'sendResource'; hash: Hash }
  | { kind: 'sendData'; offset: number; length?: number }
  /** Replaces the wait before it. */
  | { kind: 'wait'; ms: number }
  /** The receiver owns the agent: delete the copy. */
  | { kind: 'handOver' }
  /** The receiver does not own the agent and never will through this transfer: thaw the copy. */
  | { kind: 'takeBack'; cause: 'silence' | Exclude<Verdict, { kind: 'resumed' }> }
  /** No one can say who owns the agent: keep the copy, but do not run it. */
  | { kind: 'hold' }

export interface SenderStep {
  /** Absent once the transfer is settled. */
  transfer?: Outgoing
  actions: SenderAction[]
}

export function begin(terms: Terms): SenderStep {
  return offer({ ...terms, released: false, silentMs: 0, waitMs: 0 }, firstWaitMs)
}

/**
 * Sends the data with the offer, which saves a round trip. The price is doubt from the start, so it
 * is for a receiver that is about to answer. A repeated offer goes without the data.
 */
export function beginWithData(terms: Terms): SenderStep {
  const transfer = { ...terms, released: true, silentMs: 0, waitMs: 0 }
  return actThenWait(transfer, { kind: 'requestToSend', enclosesData: true }, firstWaitMs)
}

/** Releasing the last byte is not written down, so after a restart it must be assumed. */
export function resumeAfterRestart(terms: Terms): SenderStep {
  return offer({ ...terms, released: true, silentMs: 0, waitMs: 0 }, firstWaitMs)
}

export function step(transfer: Outgoing, event: SenderEvent): SenderStep {
  switch (event.kind) {
    case 'frame':
      return answer(transfer, event.frame)
    case 'linkUp':
      // The wait goes on, or a flapping link would put off the timeout for ever.
      return { transfer, actions: [{ kind: 'requestToSend' }] }
    case 'silence': {
      const silentMs = transfer.silentMs + transfer.waitMs
      if (!transfer.released && silentMs >= transfer.timeoutMs) {
        return { actions: [{ kind: 'takeBack', cause: 'silence' }] }
      }
      return offer({ ...transfer, silentMs }, Math.min(transfer.waitMs * 2, longestWaitMs))
    }
  }
}

function answer(transfer: Outgoing, frame: ReceiverFrame): SenderStep {
  const heard = { ...transfer, silentMs: 0 }
  switch (frame.port) {
    case 'beginTransfer':
      return frame.refusal ? settle(transfer, frame.refusal) : { transfer, actions: [] }
    case 'transferResource':
      return actThenWait(heard, { kind: 'sendResource', hash: frame.hash }, firstWaitMs)
    case 'transferData': {
      const { offset, length } = frame
      const released = transfer.released || offset + (length ?? chunkBytes) >= transfer.dataBytes
      const action: SenderAction = {
        kind: 'sendData',
        offset,
        ...(length !== undefined && { length }),
      }
      return actThenWait({ ...heard, released }, action, firstWaitMs)
    }
    case 'endTransfer':
      return settle(transfer, frame.verdict)
  }
}

function settle(transfer: Outgoing, verdict: Verdict): SenderStep {
  if (verdict.kind === 'resumed') {
    // Without the last byte no receiver can have revived the agent, whatever it says.
    return transfer.released ? { actions: [{ kind: 'handOver' }] } : { transfer, actions: [] }
  }
  if (verdict.kind === 'unknown' && transfer.released) return { actions: [{ kind: 'hold' }] }
  return { actions: [{ kind: 'takeBack', cause: verdict }] }
}

function offer(transfer: Outgoing, waitMs: number): SenderStep {
  return actThenWait(transfer, { kind: 'requestToSend' }, waitMs)
}

function actThenWait(transfer: Outgoing, action: SenderAction, wishedMs: number): SenderStep {
  const leftMs = transfer.released ? longestWaitMs : transfer.timeoutMs - transfer.silentMs
  const waitMs = Math.max(1, Math.min(wishedMs, leftMs))
  return { transfer: { ...transfer, waitMs }, actions: [action, { kind: 'wait', ms: waitMs }] }
}
