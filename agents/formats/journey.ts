// What passes between a host and the sandbox for a journey's body, and for one of its steps.
import type { Encoded, TurnError, TurnEvent, TurnInput } from './turn.ts'

/**
 * What the body did in a turn that its event does not tell. A replay must do the same, in order.
 * `did` holds what it asked for in words, and a digest of the data.
 */
export type Note =
  | [kind: 'did', what: string, digest: string]
  | [kind: 'random', base64: string]
  /** A step that needed nothing of its host, and so ran within the turn. */
  | [kind: 'returned' | 'threw', exportName: string, data: string, endedAt: string, attempt: string]

/** One turn of the body. The journal is a list of these, each as JSON. */
export interface JournalRecord {
  /** Tells this record from any other that may stand at its place, in a copy of the journey. */
  mark: string
  now: number
  here: string
  /** How many timers and questions the journey had had before. */
  ids: number
  /** Only if the body asked, and they had changed since it last did. */
  peers?: TurnInput['peers'] | undefined
  event: TurnEvent
  notes: Note[]
}

/** A turn's event is taken only once the body has been through all `length` records. */
export interface JournalPage {
  /** How often `again` has emptied the journal. */
  generation: number
  length: number
  from: number
  /** The mark of the record before `from`. */
  after?: string | undefined
  records: string[]
  /** Whether steps may run within the turn. */
  inlines: boolean
}

/** One attempt at a step. */
export interface StepOrder {
  /** What the body waits under. */
  wait: string
  /** The `wait` of its first attempt. */
  place: string
  attempt: number
  exportName: string
  peer: string
  input: Encoded
  timeoutMs?: number | undefined
  /** Set if another peer could do it, so that a silent one is given up soon. */
  isMovable?: boolean | undefined
  native?: boolean | undefined
}

export type JourneyEffect =
  | ({ kind: 'step' } & StepOrder)
  /** The turn's record, to which the host adds its own `part`. `isReceiving` lets mail be next. */
  | ({
      kind: 'journal'
      isReceiving: boolean
      part?: Pick<JournalRecord, 'now' | 'here' | 'ids' | 'event'>
    } & Pick<JournalRecord, 'mark' | 'peers' | 'notes'>)
  | { kind: 'again'; args: Encoded }
  /** In place of all else: the body has been through only `at` records, the last with this mark. */
  | { kind: 'behind'; at: number; mark?: string | undefined }

export interface StepEnd extends Pick<StepOrder, 'attempt' | 'exportName' | 'peer'> {
  kind: 'step'
  /** The order's `wait`. */
  method: string
  startedAt: number
  /** `lost` means that the peer went silent or was stopped, and the error is the kernel's. */
  ending: 'returned' | 'threw' | 'lost'
  /** The value, or else a `TurnError` as JSON, whose frames are the bundle's. */
  data: string
}

/** A journey's `state`. The rest of what it knows is in the journal. */
export interface JourneyState {
  waiting: number
  /** The oldest of them. The frames are the bundle's. */
  waits: { what: string; stack: string }[]
}

export interface StepInput {
  exportName: string
  input: Encoded
  here: string
  stepId: string
  attempt: number
}

export type StepOutcome = { ok: true; value: Encoded } | { ok: false; error: TurnError }

/** A running step's calls to the kernel itself. No operator's service can have this name. */
export const stepService = 'are:step'

export function stepIdOf(journey: string, processId: string, place: string): string {
  return `${journey}/${processId}/${place}`
}
