// What a `DLAgent` and its `CRAgent`s say to each other.
import type { SummaryUpdate } from 'are-agents/agent'
import { type Found, type Question, stagesOf } from '../formats/search.ts'
import type { TrialShare } from '../formats/shares.ts'

export interface Stop {
  peer: string
  /** Of the directory's summary of that peer, so that only what differs is sent home. */
  digest: string
  share?: TrialShare | undefined
}

export interface Mission {
  /** Without one, the agent only refreshes the summaries. */
  question?: Question
  /** How many names a peer gives for words alone. */
  limit: number
  itinerary: Stop[]
  timeoutMs: number
  /** How long one peer may keep the agent waiting, for the move there and again for its index. */
  patienceMs: number
  /** The `DLAgent` that collects the findings, and its conversation about this itinerary. */
  librarian: string
  search: string
}

/** With nothing but `peer`, it says that the agent is still at work there. */
export interface Finding {
  peer: string
  summary?: SummaryUpdate
  found?: Found
  /** The visit is over. With `reason`, it did not cover all that the peer holds. */
  end?: {
    reason?: string
    /** The agent did not get there, or had no answer, so more patience may help. */
    unheard?: boolean
    /** That peer takes an earlier stop for a guest, so an agent that goes straight there sees more. */
    distrusted?: boolean
  }
}

/**
 * How long one peer may hold up the rest of an itinerary. Work on every package loads a machine
 * heavily, and to begin it anew would only add to that.
 */
export function patienceMsFor(question: Question = {}): number {
  return stagesOf(question).length > 0 ? 20_000 : 4000
}

/** The `protocol` in which a `CRAgent` reports to its `DLAgent`. */
export const findings = 'CRDL'
